import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { shoal, shoalJson, startShoal, until } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';
import { serveIn, startServe } from './rig.js';

const FLAGS = ['--allow-net', '127.0.0.0/8', '--max-crawls', '1'];

/** A site whose second page is answered only after `release`. */
async function slowSite(t, address: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const routes = { '/': linksTo('/slow', '/gone'), '/slow': () => released.then(() => 'At last') };
  const site = await startSite(t, routes, address);
  return { ...site, release, isHeld: () => until(() => site.paths().includes('/slow')) };
}

test('crawls are separate, wait their turn, stay paused, outlive their server, and go when deleted', async (t) => {
  const [one, two, three] = await Promise.all([1, 2, 3].map((last) => slowSite(t, `127.0.0.${last}`)));
  let server = await startServe(t, ...FLAGS);
  const { dir } = server;
  const create = async (body) => `/crawls/${(await server.call('post', '/crawls', body)).id}`;
  const status = (crawl) => server.get(`${crawl}/status`);
  const a = await create({ name: ' Fish <b> ', urls: [one.url()], 'max-pages': 50 });
  t.like(await status(a), { state: 'running', stopReason: null }, 'It is never "interrupted" as it starts');
  const b = await create({ urls: [two.url()] });
  const c = await create({ urls: [three.url()] });
  t.like(await status(c), { state: 'running', pending: 'waiting', place: 2, maxRunning: 1 });
  await server.call('put', `${c}/schedule`, { every: '1d', nextAt: '2020-01-01T00:00:00Z' });
  await until(async () => !(await server.get(`${c}/schedule`)).nextAt.startsWith('2020'));
  t.like(await server.get(`${c}/schedule`), { skipped: { because: 'running' } }, 'No turn piles onto one that waits');
  await server.call('put', `${c}/schedule`, { every: null });
  await one.isHeld();
  t.deepEqual([two.asked, three.asked], [[], []]);

  await server.call('post', `${a}/pause`);
  await two.isHeld();
  t.like(await status(a), { state: 'paused', stopReason: null });
  const askedOfOne = one.asked.length;

  const orphan = (await status(b)).shards[0].pid;
  server.child.kill('SIGKILL');
  await server.stop();
  const halfMade = join(dir, 'crawls', '0123456789ab.1.shoal-tmp');
  for (const folder of [halfMade, join(dir, 'crawls', 'notes')]) mkdirSync(folder);
  server = await serveIn(t, dir, ...FLAGS);
  await server.call('post', `${a}/crawl`, { delay: '1ms' });
  // On a busy machine the list goes without a status that is slow to come.
  await until(async () => (await server.get('/crawls')).items.every((crawl) => crawl.status));
  t.like(await server.get('/crawls'), {
    own: { id: null, status: { seeds: 0 } },
    items: [
      { name: `127.0.0.3:${three.port}`, status: { pending: 'waiting', place: 1 } },
      { status: { state: 'running', shards: [{ pid: orphan }] } },
      { name: 'Fish <b>', status: { state: 'paused' } },
    ],
  });

  await server.call('delete', b);
  t.like(await status(b), { status: 404, code: 'NO_SUCH_CRAWL' });
  await three.isHeld();
  t.is((await server.stop()).code, 0);
  three.release();
  server = await serveIn(t, dir, ...FLAGS);
  await server.finished(c);
  t.is(one.asked.length, askedOfOne);
  one.release();
  await server.call('post', `${a}/resume`);
  await server.finished(a);

  t.deepEqual(await server.all(`${a}/pages?limit=2`), await shoalJson('pages', '--dir', join(dir, a)));
  for (const [crawl, site] of [
    [a, one],
    [c, three],
  ])
    t.like((await server.get(`${crawl}/check`)).items, [{ url: site.url('/gone') }]);
  t.deepEqual((await server.get('/pages')).items, []);
  const ticket = await server.call('post', `${a}/downloads`, { path: `${a}/pages?format=csv` });
  t.true((await (await fetch(server.url + ticket.url)).text()).includes(one.url('/slow')));
  t.is((await server.call('patch', a, { name: 'Herring' })).name, 'Herring');
  await server.call('delete', c);
  t.deepEqual(
    readdirSync(join(dir, 'crawls'))
      .filter((name) => !name.startsWith('.'))
      .sort(),
    [a.split('/')[2], 'notes'],
  );

  await server.call('put', `${a}/schedule`, { every: '1h' });
  await server.stop();
  writeFileSync(join(dir, a, 'schedule.json'), JSON.stringify({ everyMs: 3_600_000, nextAtMs: Date.now() }));
  const before = one.paths().length;
  await serveIn(t, dir, ...FLAGS);
  await until(() => one.paths().length > before);
});

test('the routes of crawls refuse what they should', async (t) => {
  const site = await slowSite(t, '127.0.0.1');
  const { dir, url, token, document, call, get } = await startServe(t);
  for (const [body, code] of [
    [{ name: 'x'.repeat(101) }, 'BAD_NAME'],
    [{ name: 'a\nb' }, 'BAD_NAME'],
    [{ name: 7 }, 'BAD_NAME'],
    [{ urls: ['mailto:'] }, 'BAD_SEED'],
    [{ urls: [site.url()], 'allow-net': '127.0.0.0/8' }, 'FORBIDDEN_SETTING'],
  ])
    t.is((await call('post', '/crawls', body)).code, code);
  t.false(existsSync(join(dir, 'crawls')));

  await shoal('add', '--dir', dir, '--contact', 'https://operator.test/');
  const crawl = `/crawls/${(await call('post', '/crawls')).id}`;
  t.like(await get(crawl), { name: 'Unnamed crawl', status: { seeds: 0 } });
  t.is((await get(`${crawl}/settings`)).items.find(({ name }) => name === 'contact').value, 'https://operator.test/');
  t.is((await call('patch', crawl, { name: ' ' })).code, 'BAD_NAME');
  await shoal('add', site.url('/%C3%A9%0A%1B'), '--dir', join(dir, crawl));
  t.like(await get(crawl), { name: `127.0.0.1:${site.port}/é%0A%1B` });
  for (const id of ['0123456789ab', '..%2F..', 'shards']) t.is((await call('delete', `/crawls/${id}`)).status, 404);
  const answer = async (method, path, headers = {}) => (await fetch(url + path, { method, headers })).status;
  for (const [pattern, operations] of Object.entries<object>(document.paths))
    for (const method of Object.keys(operations).map((name) => name.toUpperCase())) {
      const path = pattern.replace('/crawls/{id}', crawl);
      t.is(await answer(method, path), /\/(healthz|metrics|openapi\.json)$/.test(path) ? 200 : 401, path);
      t.is(await answer(method, path, { authorization: `Bearer ${token}`, origin: 'http://other.test' }), 403, path);
    }
  t.is(await answer('PUT', crawl), 405);

  const { child, done } = startShoal(['crawl', site.url(), '--dir', join(dir, crawl)]);
  t.teardown(() => child.kill());
  await site.isHeld();
  t.like(await call('delete', crawl), { status: 409, code: 'CRAWL_BUSY' });
  site.release();
  t.is((await done).code, 0);
  writeFileSync(join(dir, crawl, 'catalog.json'), 'damaged');
  t.like((await get('/crawls')).items, [{ status: null }]);
  await call('delete', crawl);
  t.deepEqual((await get('/crawls')).items, []);
  t.is((await shoal('serve', '--dir', dir, '--max-crawls', '0')).code, 2);
});
