import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Validator } from '@seriousme/openapi-schema-validator';
import test from 'ava';
import { EVERY_PAGE } from '../../../../cluster/client/documents.js';
import { openFolder } from '../../../../shards/folder.js';
import { shardReader } from '../../../../shards/reader/shard-reader.js';
import { scratchDir } from '../../../support/scratch.js';
import { shoalJson, until } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';
import { startServe } from './rig.js';

test('serve crawls what it is given, twice, and every route answers as its OpenAPI document says', async (t) => {
  const paths = Array.from({ length: 12 }, (_, at) => `/p${at}`);
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const site = await startSite(t, {
    '/': `<title>Home</title>${linksTo(...paths, '/gone', '/lost')}`,
    ...Object.fromEntries(paths.map((path) => [path, `<title>${path}</title><p>A herring called ${path}.</p>`])),
    '/p11': () => held.then(() => `<p>The last mackerel.</p>`),
  });
  const other = await startSite(t, { '/': '<p>A lone anchovy.</p>' }, '127.0.0.2');
  const { dir, url, token, document, unseen, call, get, all, finished, stop } = await startServe(
    t,
    '--allow-net',
    '127.0.0.0/8',
  );
  t.deepEqual(await new Validator().validate(structuredClone(document)), { valid: true });
  for (const list of ['/pages', '/hosts', '/search?q=herring', '/changes', '/check'])
    t.deepEqual((await get(list)).items, [], list);
  t.is((await get('/report')).htmlPages, 0);
  t.like(await get('/status'), { state: 'running', stopReason: null, seeds: 0 });

  const order = {
    urls: [site.url()],
    'max-pages': 100,
    settings: { 'host-concurrency': 2, sitemaps: false, timeout: '3m' },
  };
  t.like(await call('post', '/crawl', order), { added: 1 });
  await until(async () => (await get('/status')).fetched >= 12);
  await call('post', '/pause');
  t.is((await get('/status')).state, 'paused');
  t.like((await get('/hosts')).items, [{ state: 'waiting', reason: 'The crawl is paused.' }]);
  await call('post', '/resume');
  const searches = await Promise.all(Array.from({ length: 50 }, () => get('/search?q=herring&limit=20')));
  t.deepEqual([...new Set(searches.map(({ items }) => items?.length))], [11]);
  release();
  await finished();
  t.is((await get('/search?q=mackerel')).items[0].url, site.url('/p11'));

  await call('post', '/crawl', { urls: [other.url()] });
  await finished();
  t.is((await get('/search?q=anchovy')).items[0].url, other.url());
  t.deepEqual(await all('/pages?limit=4'), await shoalJson('pages', '--dir', dir));
  t.is((await all('/pages?limit=1&status=4xx&host=127.0.0.1')).length, 2);
  t.deepEqual((await all('/hosts?limit=1')).map(({ host }) => host).sort(), ['127.0.0.1', '127.0.0.2']);
  t.is(new Set((await all('/search?q=herring&limit=4')).map(({ url }) => url)).size, 11);
  t.is((await all('/changes?since=1h&diff=true&limit=5')).length, 14);
  t.deepEqual(
    (await all('/check?limit=1')).map(({ url }) => url),
    [site.url('/gone'), site.url('/lost')],
  );
  t.is((await all(`/page/links?url=${site.url()}&limit=5`)).length, 14);
  t.like(await get(`/page?url=${site.url()}`), { title: 'Home', links: 14 });
  t.is((await get(`/page/text?url=${other.url()}`)).text, 'A lone anchovy.\n');
  t.like(await get(`/page?url=${site.url('/never')}`), { status: 404, code: 'UNKNOWN_URL' });
  t.is((await get('/report')).htmlPages, 14);
  t.is((await get('/ranges')).ranges.length, 1024);
  await call('put', '/policies', { host: 'Ads.test', policy: 'block' });
  t.deepEqual((await get('/policies')).items, [{ host: 'ads.test', policy: 'block' }]);
  await finished();
  t.regex(await get('/metrics'), /^shoal_crawl_urls\{outcome="FETCHED"\} 14$/m);
  const ticket = await call('post', '/downloads', { path: `/page/links?url=${site.url()}&format=csv` });
  const csv = await (await fetch(url + ticket.url)).text();
  t.is(csv.trimEnd().split('\r\n').length, 15);
  t.true(csv.startsWith(`from,to,kind,text,rel\r\n${site.url()},${site.url('/p0')},anchor,`));
  t.is((await fetch(url + ticket.url)).status, 404, 'A ticket is good once');
  for (const list of ['/issues', '/domains', '/domains/links?domain=a.test', '/preparation']) await get(list);
  for (const list of ['/backlinks', '/check/sources']) await get(`${list}?url=${site.url('/gone')}`);
  for (const path of ['/settings', '/schedule', '/news', `/page/change?url=${other.url()}`]) await get(path);
  await call('put', '/schedule', { every: null });
  await call('post', '/recrawl', { failed: true });
  await get('/healthz');
  await get('/openapi.json');
  // exports.test.ts has these.
  for (const path of ['/sites', '/export', '/report.html', '/downloads']) unseen.delete(`get ${path}`);
  // It needs a cluster, and shards.test.ts has one.
  unseen.delete('post /shards/drain');
  t.deepEqual([...unseen], []);

  const { code, stderr } = await stop();
  t.is(code, 0);
  t.false(stderr.includes(token));
  t.deepEqual(
    [
      ...new Set(
        stderr
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).level),
      ),
    ],
    ['info'],
    stderr,
  );

  const { store, files, close } = await openFolder(join(dir, 'shards', 'shard-1'), 'read');
  t.teardown(close);
  const starts = [];
  const watched = {
    scan(from, ...rest) {
      starts.push(from);
      return store.scan(from, ...rest);
    },
  };
  const keysAfter = async (after) => {
    const keys = [];
    for await (const { pages } of shardReader(watched, files).listPages({ ...EVERY_PAGE, after }))
      keys.push(...pages.map(({ sortKey }) => sortKey));
    return keys;
  };
  const keys = await keysAfter(undefined);
  starts.length = 0;
  t.deepEqual(await keysAfter(keys[8]), keys.slice(9));
  t.true(
    starts.every((from) => from > keys[8]),
    'a later page reads no earlier row',
  );
});

test('serve refuses what it should', async (t) => {
  const site = await startSite(t, { '/': 'Private' });
  const { url, token, call, get, finished } = await startServe(t);
  /** The request is never ended, so an answer cannot have waited for its body. */
  async function ask(method, path, headers, body?) {
    const sent = request(url + path, { method, headers: { authorization: `Bearer ${token}`, ...headers } });
    sent.on('error', () => {}).flushHeaders();
    if (body) sent.write(body);
    const [response] = await once(sent, 'response');
    const problem = await json(response);
    sent.destroy();
    return [response.statusCode, problem.code];
  }
  t.deepEqual(await ask('GET', '/status', { authorization: 'Bearer wrong' }), [401, 'UNAUTHORIZED']);
  t.is((await fetch(`${url}/pause`, { method: 'POST' })).status, 401);
  t.deepEqual(await ask('GET', '/status', { host: 'rebound.test' }), [403, 'FORBIDDEN_HOST']);
  t.deepEqual(await ask('GET', '/status', { origin: 'http://other.test' }), [403, 'FORBIDDEN_ORIGIN']);
  t.deepEqual(await ask('GET', '/status', { origin: url }), [200, undefined]);
  t.deepEqual(await ask('GET', '/crawl', {}), [405, 'BAD_METHOD']);
  t.deepEqual(await ask('GET', '/nothing', {}), [404, 'NO_ROUTE']);
  t.deepEqual(await ask('POST', '/crawl', { 'content-length': 2 ** 30 }), [413, 'BODY_TOO_LARGE']);
  t.deepEqual(await ask('POST', '/crawl', {}, Buffer.alloc(2 ** 20 + 1)), [413, 'BODY_TOO_LARGE']);
  t.deepEqual(await ask('POST', '/crawl', { 'content-length': 2 }, '{"'), [400, 'BAD_JSON']);
  t.regex((await fetch(url)).headers.get('content-security-policy'), /^default-src 'self';/);

  for (const name of [
    'allow-net',
    'proxy',
    'dns',
    'baseline',
    'ca',
    'cookies',
    'filter',
    'archive',
    'render',
    'plugin',
    'login',
    'click',
    'allow-post',
    'follow-logout',
  ]) {
    t.is((await call('post', '/crawl', { urls: [site.url()], [name]: 'x' })).code, 'FORBIDDEN_SETTING', name);
  }
  for (const [body, code] of [
    [{}, 'BAD_SEED'],
    [{ urls: site.url() }, 'BAD_SEED'],
    [{ urls: [site.url(), 'mailto:'] }, 'BAD_SEED'],
    [{ urls: [site.url()], 'max-page': 1 }, 'BAD_SETTING'],
    [{ urls: [site.url()], 'max-pages': -1 }, 'BAD_COUNT'],
    [{ urls: [site.url()], exclude: ['re:(a+)+$'] }, 'BAD_PATTERN'],
  ])
    t.like(await call('post', '/crawl', body), { status: 400, code });
  t.is((await call('put', '/policies', { host: 're:(a+)+$', policy: 'block' })).code, 'BAD_PATTERN');
  for (const [target, code] of [
    ['/pages?include=re:a', 'BAD_PATTERN'],
    ['/pages?limit=1001', 'BAD_LIMIT'],
    ['/pages?cursor=x', 'BAD_CURSOR'],
    ['/pages?outcomes=FETCHED', 'BAD_PARAMETER'],
    ['/search', 'BAD_PARAMETER'],
    ['/pages?outcome=FETCHD', 'BAD_PARAMETER'],
  ])
    t.like(await get(target), { status: 400, code });
  t.regex((await get('/pages?status=4')).detail, /^status: /);
  t.regex((await call('post', '/crawl', { delay: 'soon' })).detail, /^delay: /);
  const plugin = join(scratchDir(t), 'plugin.js');
  writeFileSync(
    plugin,
    `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(`${plugin}.ran`)}, '');`,
  );
  t.like(await call('post', '/crawl', { settings: { plugin } }), { status: 403, code: 'FORBIDDEN_SETTING' });
  t.false(existsSync(`${plugin}.ran`));
  t.is((await get('/status')).seeds, 0);

  await call('post', '/crawl', { urls: [site.url()] });
  await finished();
  t.is((await get(`/page?url=${site.url()}`)).outcome, 'PRIVATE_ADDRESS');
  t.deepEqual(site.asked, []);
});
