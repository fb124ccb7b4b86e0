import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { createRouter } from '../../../../src/net/fetch/proxy.js';
import { parseTarget } from '../../../../src/net/fetch/target.js';
import { worded } from '../../../../src/reasons/reason.js';
import { scratchDir } from '../../../support/scratch.js';
import { outcomes, startShoal } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';
import { startFetcher } from './harness.js';

const proxyFor = (url: string, env: NodeJS.ProcessEnv, flag?: string) =>
  createRouter(flag, env)(parseTarget(url)!).proxy?.target.host;

test('the flag comes first, then the variable of the scheme, lower case first, then ALL_PROXY', (t) => {
  for (const [scheme, other] of [
    ['http', 'https'],
    ['https', 'http'],
  ]) {
    const names = [`${scheme}_proxy`, `${scheme}_proxy`.toUpperCase(), 'all_proxy', 'ALL_PROXY'];
    const env = Object.fromEntries([...names, `${other}_proxy`].map((name, at) => [name, `p${at}.test:3128`]));
    const url = `${scheme}://site.test`;
    t.is(proxyFor(url, env, 'http://flag.test'), 'flag.test');
    t.is(proxyFor(url, env, 'direct'), undefined);
    names.forEach((name, at) => {
      t.is(proxyFor(url, env), `p${at}.test`);
      env[name] = '';
    });
    t.is(proxyFor(url, env), undefined);
  }
  t.is(proxyFor('http://site.test', { HTTP_PROXY: 'p.test', REQUEST_METHOD: 'GET' }), undefined);
});

for (const [list, exempt, proxied] of [
  ['*', ['a.test', '127.0.0.1'], []],
  ['A.test, .b.test c.test.', ['a.test', 'x.a.test.', 'b.test', 'x.b.test', 'c.test'], ['xa.test', 'a.test.x']],
  ['127.1.0.0/16,::1,0.0.1', ['127.1.2.3', '[::1]'], ['127.0.0.1', 'localhost']],
] as const) {
  test(`NO_PROXY=${list} holds over the flag and the variables`, (t) => {
    const env = { NO_PROXY: list, http_proxy: 'p.test' };
    for (const flag of [undefined, 'http://p.test']) {
      for (const host of exempt) t.is(proxyFor(`http://${host}`, env, flag), undefined, host);
      for (const host of proxied) t.is(proxyFor(`http://${host}`, env, flag), 'p.test', host);
    }
  });
}

for (const value of ['socks5://me:hush@127.0.0.1:1', 'http://hush.test:1/x@127.0.0.1:1']) {
  test(`ALL_PROXY=${value} is named, and is neither quoted nor passed by`, async (t) => {
    const site = await startSite(t, {});
    const { failure } = await (await startFetcher(t, { env: { ALL_PROXY: value } })).get(site.url());
    t.regex(worded(failure!.reason), /^ALL_PROXY must have the form/);
    t.notRegex(worded(failure!.reason), /hush/);
    t.deepEqual(site.asked, []);
  });
}

test('behind a proxy, a request does not wait for local DNS to give up', async (t) => {
  const proxy = await startSite(t, { '*': 'ok' });
  const { get } = await startFetcher(t, { proxy: proxy.origin, answer: () => new Promise(() => {}) });
  // The resolver takes over 15 s to give up.
  t.like(await get('http://site.test/', { allowPrivate: false, timeoutMs: 12_000 }), {
    text: 'ok',
    failure: undefined,
  });
});

test('a crawl goes through the proxy of its environment, and keeps its login nowhere', async (t) => {
  const near = await startSite(t, { '/': 'near' });
  const proxy = await startSite(t, { 'http://127.0.0.2:1/': linksTo('/a'), 'http://127.0.0.2:1/a': 'a' });
  const env = { HTTP_PROXY: `http://me:hush-hush@127.0.0.1:${proxy.port}`, NO_PROXY: '127.0.0.1' };
  const dir = scratchDir(t);
  const ran = await startShoal(['crawl', 'http://127.0.0.2:1/', near.url(), '--dir', dir], env).done;
  t.deepEqual(Object.values(await outcomes(dir)), ['FETCHED', 'FETCHED', 'FETCHED']);
  t.deepEqual(near.paths(), ['/']);
  t.is(proxy.asked[0]!.headers['proxy-authorization'], `Basic ${btoa('me:hush-hush')}`);

  const config = await startShoal(['config', '--dir', dir], env).done;
  const kept = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  t.false([...kept, ran.stdout, ran.stderr, config.stdout].join().includes('hush-hush'));
});

test('a folder is checked without the proxy', async (t) => {
  const proxy = await startSite(t, {});
  const folder = scratchDir(t);
  writeFileSync(join(folder, 'index.html'), linksTo('index.html'));
  t.like(await startShoal(['check', folder], { ALL_PROXY: proxy.origin }).done, { code: 0 });
  t.deepEqual(proxy.asked, []);
});
