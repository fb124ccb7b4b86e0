import { setTimeout as sleep } from 'node:timers/promises';
import test, { type ExecutionContext } from 'ava';
import { crawler } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalJson } from '../support/shoal.js';
import { type Handler, linksTo, startSite } from '../support/site.js';

const CUT_MS = Number(process.env.CUT_SECONDS ?? 8) * 1000;
const paths = (count: number) => Array.from({ length: count }, (_, n) => `/${n}`);
const PAGES = 20;

/** Six hosts on addresses of their own. `stalls` is asked at each request. */
async function startHosts(t: ExecutionContext, stalls: (host: number, path: string) => boolean) {
  const handler =
    (host: number): Handler =>
    async ({ url = '' }) => {
      if (stalls(host, url)) return undefined;
      await sleep(30);
      return url === '/' ? linksTo(...paths(PAGES)) : 'page';
    };
  const sites = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => startSite(t, { '*': handler(n) }, `127.0.0.${n + 1}`)));
  const dir = scratchDir(t);
  const crawl = shoal(
    'crawl',
    '--dir',
    dir,
    '--min-free',
    '1MB',
    '--timeout',
    '2s',
    ...sites.map((site) => site.url()),
  );
  const asked = () => sites.flatMap((site) => site.asked);
  return { dir, crawl, asked };
}

async function everyPageIsFetched(t: ExecutionContext, dir: string) {
  const pages = await shoalJson('pages', '--dir', dir);
  t.deepEqual(
    pages.map(({ outcome }) => outcome),
    Array(6 * (PAGES + 1)).fill('FETCHED'),
  );
}

test('a cut network parks no host, fails no URL, and costs few probes', async (t) => {
  t.timeout(CUT_MS + 90_000);
  const reached = new Set<number>();
  let cutAtMs = Infinity;
  const { dir, crawl, asked } = await startHosts(t, (host, path) => {
    if (path === '/5') reached.add(host);
    if (reached.size === 6) cutAtMs = Math.min(cutAtMs, Date.now());
    return Date.now() >= cutAtMs && Date.now() < cutAtMs + CUT_MS;
  });
  t.is((await crawl).code, 0);
  await everyPageIsFetched(t, dir);
  const hosts = await shoalJson('hosts', '--dir', dir);
  t.deepEqual(
    hosts.map(({ state, faults }) => [state, faults.timeouts]),
    Array(6).fill(['done', 0]),
  );
  const probes = asked().filter(({ path }) => path === '/robots.txt').length - 6;
  t.log({ probes });
  t.true(probes >= 1 && probes <= 20);
});

test('a server that stalls is parked, and later completed', async (t) => {
  t.timeout(120_000);
  let hasBegun = false;
  let isOver = false;
  const { dir, crawl, asked } = await startHosts(t, (host, path) => {
    hasBegun ||= host === 0 && path === '/5';
    return host === 0 && hasBegun && !isOver;
  });
  while (asked().filter(({ endedAtMs = 0, startedAtMs }) => endedAtMs - startedAtMs > 1500).length < 3)
    await sleep(100);
  let parked = [];
  while (parked.length === 0) {
    await sleep(1000);
    parked = (await shoalJson('hosts', '--dir', dir)).filter(({ state }) => state === 'parked');
  }
  isOver = true;
  t.like(parked, [{ host: '127.0.0.1' }]);
  t.regex(parked[0].reason, /tried with one request.*waiting for the response/);
  t.is((await crawl).code, 0);
  await everyPageIsFetched(t, dir);
});

test('hosts that only fail are given up as a whole', async (t) => {
  const away = { status: 503, headers: { 'retry-after': '86400' } };
  const dying = await startSite(t, { '/': linksTo(...paths(50)), '/robots.txt': '', '*': { status: 503 } });
  const closed = await startSite(t, { '/robots.txt': '', '*': away }, '127.0.0.2');
  const shut = await startSite(t, { '*': away }, '127.0.0.3');
  const seeds = [dying.url(), closed.url('/a'), closed.url('/b'), shut.url()];
  const { dir, pages } = await crawler(t, dying.origin)(...seeds, '--retries', '0', '--no-sitemaps');
  t.deepEqual([dying.paths().length, closed.paths().length, shut.asked.length], [8, 1, 1]);
  t.like(pages['/49'], { outcome: 'HTTP_ERROR', status: null });
  t.regex(pages['/49'].reason, /given up\. The server answered 503/);
  t.deepEqual(
    (await shoalJson('hosts', '--dir', dir)).map(({ state }) => state),
    Array(3).fill('given-up'),
  );
});

test('a learned size limit outlives a restart, keeps the links, and yields to --max-size', async (t) => {
  const site = await startSite(t, {
    '/': linksTo(...paths(510), '/big'),
    '/big': linksTo('/behind') + ' '.repeat(3e6),
    '*': 'page',
  });
  const crawl = crawler(t, site.origin);
  await crawl(site.url(), '--max-pages', '505');
  const { pages } = await crawl('--max-pages', '1000');
  t.like(pages, { '/big': { outcome: 'TOO_LARGE', truncated: true }, '/behind': { outcome: 'FETCHED' } });
  t.regex(pages['/big'].reason, /2000000 bytes, the limit learned for html.*above 10MB/);
  t.like((await crawl('--max-size', '11MB')).pages['/big'], { outcome: 'FETCHED', truncated: false });
});
