import test from 'ava';
import { scratchDir } from '../support/scratch.js';
import { outcomes, shoalJson } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';
import { pagesOf, seedsOf, startSites, takeAsked } from './generated-web.js';

const crawl = async (dir: string, ...args: string[]) => (await shoalJson('crawl', '--dir', dir, ...args))[0];

// Where hosts share a limit, their speeds decide who gets the last page, so those cases end above the web's size.
for (const { flag, steps, hosts, stopReason } of [
  { flag: '--max-depth', steps: ['1', '3'], hosts: 3 },
  { flag: '--max-pages-per-host', steps: ['7', '20'], hosts: 3 },
  { flag: '--max-pages', steps: ['6', '20'], hosts: 1, stopReason: 'max-pages' },
  { flag: '--max-pages', steps: ['31', '1000'], hosts: 3, stopReason: 'max-pages' },
  { flag: '--max-bytes', steps: ['20kB', '1GB'], hosts: 3, stopReason: 'max-bytes' },
]) {
  test.serial(`${flag} raised through ${steps.join(', ')} on ${hosts} host(s) is as if it had been so`, async (t) => {
    const sites = await startSites(t, hosts, 40);
    const [unbroken, resumed] = [scratchDir(t), scratchDir(t)];
    await crawl(unbroken, ...seedsOf(sites), flag, steps.at(-1)!);
    const expected = takeAsked(sites);

    for (const step of steps) {
      const status = await crawl(resumed, ...seedsOf(sites), flag, step);
      if (step === steps.at(-1)) break;
      t.true(sites.flatMap((site) => site.paths()).length < expected.length);
      if (stopReason) t.is(status.stopReason, stopReason);
      if (flag === '--max-pages') t.is(status.pages, Number(step));
      if (flag === '--max-pages-per-host') t.is(status.pages, hosts * Number(step));
    }
    t.is(new Set(expected).size, expected.length);
    t.deepEqual(takeAsked(sites), expected);
    t.deepEqual(await pagesOf(resumed), await pagesOf(unbroken));
  });
}

test.serial('a host is crawled breadth-first', async (t) => {
  const sites = await startSites(t, 1, 100);
  const dir = scratchDir(t);
  await crawl(dir, ...seedsOf(sites), '--assets', 'none');
  const depthOf = new Map((await shoalJson('pages', '--dir', dir)).map(({ url, depth }) => [url, depth]));
  const depths: number[] = takeAsked(sites).map((url) => depthOf.get(url));
  t.true(depths.length > 100);
  t.deepEqual(
    depths,
    [...depths].sort((a, b) => a - b),
  );
});

test.serial('--max-time gives up a request that hangs, and the next run asks for that one alone again', async (t) => {
  const routes = { '/': linksTo('/slow', '/last'), '/slow': (): string | undefined => undefined, '/last': 'last' };
  const site = await startSite(t, routes);
  const dir = scratchDir(t);
  // On a busy machine a run's time can be up before it has come so far.
  while (!site.paths().includes('/slow')) {
    t.like(await crawl(dir, site.url(), '--max-time', '1500ms'), { state: 'stopped', stopReason: 'max-time' });
  }
  takeAsked([site]);
  routes['/slow'] = () => 'slow';
  t.is((await crawl(dir, '--max-time', '1h')).state, 'finished');
  t.deepEqual(site.paths(), ['/slow', '/last']);
  t.deepEqual(await outcomes(dir, site.origin), { '/': 'FETCHED', '/slow': 'FETCHED', '/last': 'FETCHED' });
});
