import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { MAX_ROBOTS_BYTES } from '../../src/web/robots/rules.js';
import { ANY_LOOPBACK, byUrl, crawler, repeated } from '../support/crawled.js';
import { scratchDir } from '../support/scratch.js';
import { linksTo, type Routes, redirect, startSite } from '../support/site.js';

const FORBID = 'User-agent: *\nDisallow: /x\n';
const hops = (count: number): Routes => ({
  '/robots.txt': redirect('/r1'),
  ...Object.fromEntries(Array.from({ length: count }, (_, i) => [`/r${i + 1}`, redirect(`/r${i + 2}`)])),
  [`/r${count}`]: FORBID,
});
/** A file whose size limit falls between `before` and `after`. */
const cutBetween = (before: string, after: string) =>
  `${`${FORBID}#`.padEnd(MAX_ROBOTS_BYTES - before.length - 1, '-')}\n${before}${after}`;

test("what each answer to /robots.txt means for the host's pages", async (t) => {
  const keeper = await startSite(t, { '/rules': FORBID }, '127.0.1.200');
  const cases: [string, Routes, string][] = [
    ['rules', { '/robots.txt': FORBID }, 'ROBOTS_DISALLOWED'],
    ['a BOM', { '/robots.txt': `\uFEFF${FORBID}` }, 'ROBOTS_DISALLOWED'],
    ['our own group', { '/robots.txt': `${FORBID}User-agent: Shoal\nDisallow:` }, 'FETCHED'],
    ['401', { '/robots.txt': { status: 401, body: FORBID } }, 'FETCHED'],
    ['404', { '/robots.txt': { status: 404, body: FORBID } }, 'FETCHED'],
    ['429', { '/robots.txt': { status: 429 } }, 'ROBOTS_UNREACHABLE'],
    ['503', { '/robots.txt': { status: 503 } }, 'ROBOTS_UNREACHABLE'],
    ['a hang-up', { '/robots.txt': (request) => void request.socket.destroy() }, 'ROBOTS_UNREACHABLE'],
    [
      'half a file',
      { '/robots.txt': (request) => void request.socket.end('HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-') },
      'ROBOTS_UNREACHABLE',
    ],
    ['five redirects', hops(5), 'ROBOTS_DISALLOWED'],
    ['six redirects', hops(6), 'FETCHED'],
    ['another host', { '/robots.txt': redirect(keeper.url('/rules'), 301) }, 'ROBOTS_DISALLOWED'],
    ['a rule past the limit', { '/robots.txt': cutBetween('', '\nAllow: /x\n') }, 'ROBOTS_DISALLOWED'],
    ['a rule cut by the limit', { '/robots.txt': cutBetween('Allow: /x', 'yz\n') }, 'ROBOTS_DISALLOWED'],
  ];
  const sites = await Promise.all(
    cases.map(([, routes], i) => startSite(t, { ...routes, '/x': 'x' }, `127.0.1.${i + 1}`)),
  );
  const seeds = sites.map((site) => site.url('/x'));
  const { outcomes } = await crawler(t, '')(...seeds, '--retries', '0', ...ANY_LOOPBACK);
  cases.forEach(([name, , outcome], i) => {
    t.is(outcomes[seeds[i]!], outcome, name);
    t.is(sites[i]!.paths().includes('/x'), outcome === 'FETCHED', name);
  });
});

test('a robots.txt that was unreachable is asked for again by the next run, and its Crawl-delay is kept', async (t) => {
  const routes: Routes = { '/robots.txt': { status: 503 }, '/': linksTo('/a', '/b'), '*': 'page' };
  const site = await startSite(t, routes);
  const crawl = crawler(t, site.origin);
  t.like(await crawl(site.url(), '--retries', '0'), { code: 1, outcomes: { '/': 'ROBOTS_UNREACHABLE' } });

  routes['/robots.txt'] = 'User-agent: *\nCrawl-delay: 0.3';
  t.deepEqual((await crawl()).outcomes, byUrl({ FETCHED: ['/', '/a', '/b'] }));
  const starts = site.asked.slice(1).map(({ startedAtMs }) => startedAtMs);
  t.is(starts.length, 5);
  for (let i = 1; i < starts.length; i++) t.true(starts[i]! - starts[i - 1]! >= 300, `gap ${i}`);
  t.regex(site.asked[0]!.headers['user-agent']!, /shoal.*https?:\/\//);
});

test("nofollow in each form, and the owner's flags, which hold on the seeds' hosts only", async (t) => {
  const other = await startSite(t, { '/robots.txt': FORBID, '*': 'page' }, '127.0.0.2');
  const nofollow = (href: string) => `<a rel="ugc NoFollow" href="${href}">x</a>`;
  const site = await startSite(t, {
    '/robots.txt': FORBID,
    '/':
      linksTo('/meta', '/header', '/theirs', '/x', other.url('/x')) +
      ['/1', '/both', other.url()].map(nofollow).join(''),
    '/meta': `<meta name="ROBOTS" content="noindex, nofollow"><script src="/s.js"></script>${linksTo('/2')}`,
    '/header': { headers: { 'x-robots-tag': 'none' }, body: linksTo('/3') },
    '/theirs': { headers: { 'x-robots-tag': 'otherbot: noindex, nofollow' }, body: linksTo('/both') },
    '*': 'page',
  });
  const crawl = crawler(t, site.origin);
  const first = await crawl(site.url(), '--scope', 'web', '--assets', 'code', '--delay', '0', ...ANY_LOOPBACK);
  const expected = byUrl({
    FETCHED: ['/', '/meta', '/header', '/theirs', '/both', '/s.js'],
    NOFOLLOW: ['/1', '/2', '/3', other.url()],
    ROBOTS_DISALLOWED: ['/x', other.url('/x')],
  });
  t.deepEqual(first.outcomes, expected);
  t.like(first.pages, { '/meta': { noindex: true }, '/header': { noindex: true }, '/theirs': { noindex: false } });
  t.regex(first.pages['/x'].reason, /Disallow: \/x/);

  const file = join(scratchDir(t), 'robots.txt');
  writeFileSync(file, '\uFEFFUser-agent: *\r\nDisallow: /3\r\n', 'utf16le');
  const second = await crawl('--follow-nofollow', '--robots-file', file);
  t.deepEqual(second.outcomes, { ...expected, ...byUrl({ FETCHED: ['/1', '/2', '/x'], ROBOTS_DISALLOWED: ['/3'] }) });
  t.deepEqual(repeated(site.paths()), []);
  t.deepEqual(other.paths(), []);
});
