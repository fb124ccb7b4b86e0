import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import test from 'ava';
import { crawler, warcsIn } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalJson } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';
import { assertSoundArchive } from './sound-archive.js';

function trapPage(path: string): string {
  const number = Number(/\d+/.exec(path)?.[0]);
  if (path.startsWith('/loop/')) return linksTo('again/');
  if (path.startsWith('/long')) return linksTo(`${path}${'x'.repeat(500)}`);
  if (path.startsWith('/events/')) return linksTo(`/events/${number + 1}/01/`);
  if (path.startsWith('/forum')) return linksTo(`/forum?sid=a1${createHash('md5').update(path).digest('hex')}`);
  if (path.startsWith('/shop'))
    return linksTo(...[...'abcdefg'].filter((f) => !path.includes(`&${f}=`)).map((f) => `${path}&${f}=1`));
  if (path.startsWith('/list')) return number < 150 ? linksTo(`/list?page=${number + 1}`) : 'The end';
  return linksTo('/loop/', '/long', '/events/2020/01/', '/forum', '/shop?q=x', '/list?page=1');
}

test('a site of traps ends by itself, and goes on when the flags that it names are raised', async (t) => {
  const site = await startSite(t, { '*': ({ url }) => trapPage(url!) });
  const crawl = crawler(t, site.origin);
  const first = await crawl(site.url(), '--trap-budget', '10');
  const trapped = Object.entries(first.pages).filter(([, { outcome }]) => outcome === 'TRAP');
  const flags = Object.fromEntries(
    trapped.map(([path, { reason }]) => [/[a-w]+/.exec(path)![0], /.*(--[\w-]+)/.exec(reason)![1]]),
  );
  const budget = '--trap-budget';
  t.deepEqual(flags, {
    loop: '--max-path-repeats',
    long: '--max-url-length',
    events: budget,
    forum: budget,
    shop: budget,
  });
  t.is(first.outcomes['/list?page=150'], 'FETCHED');

  const second = await crawl(budget, '200', '--max-path-repeats', '4', '--max-url-length', '2500');
  t.deepEqual(
    trapped.filter(([path]) => second.outcomes[path] !== 'FETCHED'),
    [],
  );
  t.is(new Set(site.paths()).size, site.paths().length);
});

test('block lists, patterns, the filter and duplicates', async (t) => {
  const twin = `<title>Twin</title>${linksTo('child')}`;
  const site = await startSite(t, {
    '/': linksTo('/a/', '/b/', '/bad', '/adult', '/fine', '/cart/1', '/read/1', 'http://127.0.0.9/'),
    '/a/': twin,
    '/b/': twin,
    '/bad': {
      headers: { 'content-encoding': 'gzip' },
      body: gzipSync(`<title>Secret</title>Cheap&nbsp;<b>PILLS</b>${linksTo('/behind')}`),
    },
    '/adult': '<meta content="adult" name="rating">Secret',
    '/fine': '<script>cheap pills</script>cheap pillsbury',
    '/read/1': linksTo('/unread'),
    '*': ({ url }) => `Page ${url}`,
  });
  const files = scratchDir(t);
  const names = Array.from({ length: 20_000 }, (_, at) => `0.0.0.0 ads${at}.test\n`);
  writeFileSync(join(files, 'hosts'), `${names.join('')}127.0.0.9\n`);
  writeFileSync(join(files, 'filter'), 'cheap pills\nrating=adult\n');
  const crawl = crawler(t, site.origin);
  const { dir } = await crawl(
    site.url(),
    '--max-depth',
    '0',
    '--block-list',
    join(files, 'hosts'),
    '--filter',
    join(files, 'filter'),
  );
  t.is((await shoal('policy', '--dir', dir, '/cart/*', 'block')).code, 0);
  t.is((await shoal('policy', '--dir', dir, site.url('/read/*'), 'read')).code, 0);
  const { pages, outcomes } = await crawl('--max-depth', 'none');

  const fetched = ['/', '/a/', '/b/', '/a/child', '/b/child', '/fine', '/read/1'].map((path) => [path, 'FETCHED']);
  const others = { '/bad': 'FILTERED', '/adult': 'FILTERED', '/cart/1': 'BLOCKED', 'http://127.0.0.9/': 'BLOCKED' };
  t.deepEqual(outcomes, { ...Object.fromEntries(fetched), ...others });
  t.true(statSync(join(dir, 'catalog.json')).size < 100_000);
  t.is(pages['/bad'].title, null);
  const archive = warcsIn(dir)
    .map((path) => gunzipSync(readFileSync(path)).toString('latin1'))
    .join('');
  t.notRegex(archive, /Target-URI: \S+\/(bad|adult)\r/);

  t.deepEqual([pages['/a/'].duplicateOf, pages['/b/'].duplicateOf], [null, site.url('/a/')]);
  t.is(archive.match(/<title>Twin/g)?.length, 1);
  t.is((await shoal('cat', '--dir', dir, site.url('/b/'))).stdout, twin);
  await assertSoundArchive(t, dir);
  const copy = scratchDir(t);
  await shoal('import', '--dir', copy, ...warcsIn(dir));
  t.is((await shoal('cat', '--dir', copy, site.url('/b/'))).stdout, twin);
});

test('a policy that is given while the crawl runs ends an endless chain', async (t) => {
  const dir = scratchDir(t);
  let given: ReturnType<typeof shoal> | undefined;
  const site = await startSite(t, {
    '/': () => {
      given = shoal('policy', '--dir', dir, '/next/*', 'block');
      return linksTo('/next/1');
    },
    '*': async ({ url }) => {
      await given;
      return linksTo(`/next/${Number(/\d+/.exec(url!)?.[0] ?? 0) + 1}`);
    },
    '/robots.txt': { status: 404 },
  });
  const [status] = await shoalJson('crawl', site.url(), '--dir', dir, '--min-free', '1MB', '--no-sitemaps');
  t.is((await given)?.code, 0);
  t.is(status.state, 'finished');
  // Without the policy, only the budget of 100,000 deep pages would end it.
  t.falsy(status.byOutcome.TRAP);
  t.true(site.paths().length < 50_000);
});
