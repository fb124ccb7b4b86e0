// The list comes through a pipe, so it is loading for as long as the test keeps that open.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import test, { type ExecutionContext } from 'ava';
import { BATCHES_BEFORE_FETCHING } from '../../cluster/catalog/seed-log.js';
import { MAX_BATCH_SEEDS } from '../../src/seeds/batches.js';
import { repeated } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { outcomes, SHOAL, shoalHere, shoalJson, startShoal, until } from '../support/shoal.js';
import { linksTo, redirect, startSite } from '../support/site.js';

const LONG = BATCHES_BEFORE_FETCHING * MAX_BATCH_SEEDS;

/** A crawl whose list begins with `first`, many times over. */
function loading(t: ExecutionContext, dir: string, first: string, ...flags: string[]) {
  const { child, done } = startShoal(['crawl', '--seeds', '-', '--dir', dir, '--json', ...flags]);
  t.teardown(() => void child.kill('SIGKILL'));
  // A line counts once the next has begun.
  child.stdin?.write(`${`${first}\n`.repeat(LONG)}# more to come\n`);
  const status = async () => JSON.parse((await shoalHere('status', '--json', '--dir', dir)).stdout || '{}');
  return {
    child,
    done,
    status,
    /** Once the crawl has nothing left to fetch but `queued` URLs. */
    reaches: (fetched: number, queued: number) =>
      until(async () => {
        const now = await status();
        return now.fetched === fetched && now.queued === queued;
      }),
    async end(...rest: string[]) {
      child.stdin?.end(rest.join('\n'));
      return done;
    },
  };
}

test('pages are fetched while seeds load, and a late seed gets its depth and its scope, also after kill -9', async (t) => {
  const other = await startSite(t, { '/': linksTo('/in'), '/in': 'page' }, '127.0.0.2');
  const site = await startSite(t, {
    '/': linksTo('/late', other.url()),
    '/late': linksTo('/deep'),
    '/deep': linksTo('/too-deep'),
  });
  const dir = scratchDir(t);
  const killed = loading(t, dir, site.url(), '--max-depth', '1');
  await killed.reaches(2, 0);
  t.is((await killed.status()).state, 'running');
  t.like(await outcomes(dir, site.origin), { '/deep': 'OVER_LIMIT', [other.url()]: 'OUT_OF_SCOPE' });
  killed.child.kill('SIGKILL');
  await killed.done;

  const { stdout, stderr } = await loading(t, dir, site.url()).end(site.url('/late'), 'not a URL', other.url());
  t.like(JSON.parse(stdout), { state: 'finished', seeds: LONG + 2 });
  t.regex(stderr, new RegExp(`line ${LONG + 3}: "not a URL" is skipped`));
  const pages = await shoalJson('pages', '--dir', dir);
  t.deepEqual(Object.fromEntries(pages.map(({ url, outcome, depth }) => [url, `${outcome} ${depth}`])), {
    [site.url()]: 'FETCHED 0',
    [site.url('/late')]: 'FETCHED 0',
    [site.url('/deep')]: 'FETCHED 1',
    [site.url('/too-deep')]: 'OVER_LIMIT 2',
    [other.url()]: 'FETCHED 0',
    [other.url('/in')]: 'FETCHED 1',
  });
  t.deepEqual(repeated(site.paths()), []);
});

test('a shard that fails ends the command, though the list is still open', async (t) => {
  const site = await startSite(t, { '/': 'page' });
  const dir = scratchDir(t);
  // No file may pass 1 MiB, which this page's WARC record does.
  const large = await startSite(t, { '/': randomBytes(2 ** 21).toString('hex') }, '127.0.0.2');
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 2048; exec "$@"', 'sh', process.execPath, SHOAL];
  const child = spawn('sh', [...limited, 'crawl', '--seeds', '-', '--dir', dir], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  t.teardown(() => void child.kill('SIGKILL'));
  child.stdin.write(`${large.url()}\n${`${site.url()}\n`.repeat(LONG)}# more to come\n`);
  const [code] = await once(child, 'exit');
  t.true(code > 0);
  t.true(large.paths().includes('/'));
});

test('a private host that a page has named is let in by its late seed', async (t) => {
  const other = await startSite(t, { '*': 'page' }, '127.0.0.2');
  const site = await startSite(t, { '/': `<img src="${other.url('/a.png')}">` });
  const dir = scratchDir(t);
  const crawl = loading(t, dir, site.url(), '--assets', 'all');
  await crawl.reaches(1, 0);
  t.like(await outcomes(dir), { [other.url('/a.png')]: 'PRIVATE_ADDRESS' });
  await crawl.end(other.url());
  t.deepEqual(other.paths().sort(), ['/', '/a.png']);
});

for (const limit of ['--max-pages', '--max-pages-per-host']) {
  test(`${limit} is spent on late seeds before links`, async (t) => {
    const site = await startSite(t, { '/': redirect('/home'), '/home': linksTo('/a', '/b'), '*': 'page' });
    const crawl = loading(t, scratchDir(t), site.url(), limit, '3');
    await crawl.reaches(1, 2);
    await crawl.end(site.url('/late'));
    t.deepEqual(site.paths(), ['/', '/home', '/late', '/a']);
  });
}

test('with credentials, no request goes before the last seed', async (t) => {
  const other = await startSite(t, { '*': 'page' }, '127.0.0.2');
  const site = await startSite(t, { '/': `<img src="${other.url('/a.png')}">` });
  const crawl = loading(t, scratchDir(t), site.url(), '--header', 'X-Key: k', '--allow-net', '127.0.0.0/8');
  await until(async () => (await crawl.status()).seeds === LONG);
  await crawl.reaches(0, 1);
  await crawl.end(other.url());
  t.deepEqual([...new Set(other.asked.map(({ headers }) => headers['x-key']))], ['k']);
});

test('a late seed that is no page, and was fetched as a link, brings what --sitemap lists in its scope', async (t) => {
  const style = { headers: { 'content-type': 'text/css' }, body: 'p {}' };
  const other = await startSite(t, { '/style.css': style, '/listed': 'page' }, '127.0.0.2');
  const site = await startSite(t, {
    '/': `<link rel="stylesheet" href="${other.url('/style.css')}">`,
    '/map.xml': {
      headers: { 'content-type': 'application/xml' },
      body: `<urlset><url><loc>${other.url('/listed')}</loc></url></urlset>`,
    },
  });
  const dir = scratchDir(t);
  const crawl = loading(t, dir, site.url(), '--sitemap', site.url('/map.xml'), '--allow-net', '127.0.0.0/8');
  await crawl.reaches(3, 0);
  t.like(await outcomes(dir, other.origin), { '/listed': 'OUT_OF_SCOPE' });
  await crawl.end(other.url('/style.css'));
  t.like(await outcomes(dir, other.origin), { '/listed': 'FETCHED' });
});
