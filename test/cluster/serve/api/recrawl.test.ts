import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { until } from '../../../support/shoal.js';
import { type Handler, linksTo, type Routes, startSite } from '../../../support/site.js';
import { serveIn, startServe } from './rig.js';

const DAY_MS = 86_400_000;

test('a schedule outlives its server, makes up for missed turns once, and ends no pause', async (t) => {
  const routes: Routes = { '/': linksTo('/a', '/shaky'), '/a': '<p>Herring.</p>', '/shaky': { status: 403 } };
  const site = await startSite(t, routes);
  const first = await startServe(t, '--allow-net', '127.0.0.0/8');
  t.like(await first.call('post', '/recrawl', {}), { code: 'NO_SEEDS' });
  for (const body of [{ all: true, failed: true }, { all: 'yes' }, { al: true }])
    t.like(await first.call('post', '/recrawl', body), { code: 'BAD_RECRAWL' });
  for (const body of [{}, { every: '1s' }, { every: '1d', nextAt: 'soon' }, { every: 5 }, { evry: '1d' }])
    t.like(await first.call('put', '/schedule', body), { status: 400 });
  await first.call('post', '/crawl', { urls: [site.url()], header: 'X-Key: hush' });
  await first.finished();
  t.notRegex(JSON.stringify(await first.get('/settings')), /hush/);
  t.like(await first.call('put', '/schedule', { every: '24h' }), { every: '1d', skipped: null, fault: null });
  await first.stop();

  const file = join(first.dir, 'schedule.json');
  const stored = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...stored, nextAtMs: stored.nextAtMs - 3 * DAY_MS }));
  routes['/a'] = '<p>Mackerel.</p>';
  const { call, get, all } = await serveIn(t, first.dir);
  await until(async () => (await get('/status')).latestRecrawl?.isOver);
  t.deepEqual((await get('/status')).latestRecrawl.found, { unchanged: 1, changed: 1, failed: 1 });
  t.is(Date.parse((await get('/schedule')).nextAt), stored.nextAtMs);
  await until(async () => (await get('/news')).isWhole);
  const news = await all('/news?limit=1&sort=-change');
  t.like(news, [
    { url: site.url('/shaky'), change: 'unchecked' },
    { url: site.url('/a'), change: 'changed' },
  ]);
  t.like(await get('/news?site=example.com'), { items: [], counts: { changed: 0 } });
  t.regex(await get('/news?format=csv&change=changed'), /^url,change,to,at,reason\s+\S+\/a,changed,,[^\n]+\n$/);
  const cursor = (await get('/pages?limit=2')).next;
  t.is(await get(`/news?format=csv&cursor=${cursor}`), await get('/news?format=csv'), 'A file is the whole list');

  await call('post', '/pause');
  await call('put', '/schedule', { every: '1d', nextAt: '2020-01-01T03:00:00Z' });
  await until(async () => (await get('/schedule')).skipped);
  t.like(await get('/schedule'), { skipped: { because: 'paused' } });
  t.regex((await get('/schedule')).nextAt, /T03:00:00/);

  routes['/shaky'] = '<p>Steady.</p>';
  await call('post', '/recrawl', { failed: true });
  await until(async () => (await get('/status')).latestRecrawl.isOver);
  t.deepEqual((await get('/status')).latestRecrawl, { pages: 'failed', found: { changed: 1 }, isOver: true });
  t.is(site.paths().filter((path) => path === '/a').length, 2);

  writeFileSync(file, '{"everyMs":');
  t.regex((await get('/schedule')).fault, /damaged/);
  t.like(await call('put', '/schedule', { every: null }), { nextAt: null, fault: null });
});

test('each crawl keeps its own schedule, and a site that has died is not called unchanged', async (t) => {
  const routes: Routes = { '/': linksTo('/a'), '/a': '<p>Herring.</p>' };
  const site = await startSite(t, routes);
  const first = await startServe(t, '--allow-net', '127.0.0.0/8');
  const { id } = await first.call('post', '/crawls', { urls: [site.url()], retries: 0 });
  const crawl = `/crawls/${id}`;
  await first.finished(crawl);
  await first.call('put', `${crawl}/schedule`, { every: '7d' });
  t.like(await first.get('/schedule'), { every: null });
  await first.stop();

  writeFileSync(join(first.dir, 'crawls', id, 'schedule.json'), JSON.stringify({ everyMs: DAY_MS, nextAtMs: 0 }));
  const hangUp: Handler = ({ socket }) => void socket.destroy();
  Object.assign(routes, { '/': hangUp, '/a': hangUp, '*': hangUp });
  const { get } = await serveIn(t, first.dir);
  // Nobody has asked this server about the crawl.
  await until(() => site.paths().length > 2);
  await until(async () => (await get(`${crawl}/status`)).latestRecrawl?.isOver);
  t.deepEqual((await get(`${crawl}/status`)).latestRecrawl.found, { failed: 2 });
  await until(async () => (await get(`${crawl}/news`)).isWhole);
  t.like(await get(`${crawl}/news`), { counts: { unchecked: 2, gone: 0 } });
});
