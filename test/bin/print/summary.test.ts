import test from 'ava';
import type { Ending } from '../../../bin/summary/ending.js';
import { exitCodeOf } from '../../../bin/summary/exit-code.js';
import { adviceFor, summaryLines } from '../../../bin/summary/summary.js';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { resolveSettings } from '../../../src/settings/resolve.js';
import type { Given } from '../../../src/settings/settings.js';
import { aPage, aStatus, screen, streamOf } from './samples.js';

const HOME = 'http://a.test/';
type Crawl = { status?: Partial<Status>; given?: Given; seed?: Partial<Page>; linked?: Page[]; wasFinished?: boolean };

async function summaryOf({ status, given = {}, seed, linked = [], wasFinished = false }: Crawl): Promise<string> {
  const pages = [aPage(HOME, { type: 'text/html', ...seed }), ...linked];
  const link = { from: HOME, kind: 'anchor', text: '', rel: '', invalid: false };
  const ending: Ending = {
    status: aStatus(status),
    settings: resolveSettings(given),
    records: {
      page: async (url) => pages.find((page) => page.url === url),
      pages: ({ outcomes }) => streamOf(pages.filter((page) => outcomes.includes(page.outcome))),
      links: () => streamOf(pages.map(({ url }) => ({ ...link, to: `${url}#top` }))),
    },
    elapsedMs: 1500,
    wasFinished,
    suggest: (words) => `shoal ${words} --dir d`,
  };
  return summaryLines(ending, await adviceFor(ending), screen().output).join('\n');
}

const refused = (url: string, outcome: string, reason?: string) => aPage(url, { outcome, reason });
const redirect = (redirectTo: string) => ({ outcome: 'REDIRECTED', redirectTo });
const elsewhere = ['http://c.test/', 'http://b.test/1', 'http://b.test/2'].map((url) => refused(url, 'OUT_OF_SCOPE'));
const inner = (outcome: string) => [refused(`${HOME}x`, outcome), ...elsewhere];

const CASES: [title: string, crawl: Crawl, expected: RegExp][] = [
  ['counts, size and time', {}, /^Finished in 1\.5s: 1 URL fetched \(5kB\)\.\n\nFETCHED\t1\n/],
  ['a page without links', {}, /no links to other pages.*JavaScript/],
  ['a seed that is not HTML', { seed: { type: 'application/json' } }, /application\/json, not HTML/],
  ['links to other sites', { linked: elsewhere }, /most often to b\.test.*\n {2}shoal add http:\/\/b\.test\/ --dir d/],
  ['links to a subdomain', { linked: [refused('http://x.a.test/', 'OUT_OF_SCOPE')] }, /crawl --scope site --dir d/],
  ['nofollow', { linked: inner('NOFOLLOW') }, /nofollow is set on 1 of its 4 links.*\n.*--follow-nofollow/],
  ['robots.txt', { linked: inner('ROBOTS_DISALLOWED') }, /robots\.txt forbids 1 of its 4 links/],
  ['--exclude', { linked: inner('OUT_OF_SCOPE'), given: { exclude: ['/x'] } }, /--exclude keeps out 1 of/],
  ['--include', { linked: inner('OUT_OF_SCOPE'), given: { include: ['/y'] } }, /--include does not match 1 of/],
  [
    'the depth limit',
    {
      linked: [aPage(`${HOME}x`, { outcome: 'OVER_LIMIT', reasonCode: 'max-depth' }), ...elsewhere],
      given: { 'max-depth': 0 },
      status: { byOutcome: { OVER_LIMIT: 1 } },
    },
    /allows only the seeds.*1 URL was left out by --max-depth 0.*shoal crawl --max-depth 1 --dir d/s,
  ],
  [
    'a limit that stopped it',
    { status: { state: 'stopped', stopReason: 'max-pages' }, given: { 'max-pages': 50 } },
    /reached --max-pages 50.*\n {2}shoal crawl --max-pages 100 --dir d/,
  ],
  ['an interrupt', { status: { state: 'stopped', stopReason: 'interrupted' } }, /resume:\n {2}shoal crawl --dir d$/],
  ['a finished directory', { wasFinished: true }, /^Already finished.*shoal recrawl.*--fresh/s],
  [
    'a scope that moved',
    { seed: redirect('http://b.test/'), linked: [aPage('http://b.test/')] },
    /redirects to http:\/\/b\.test\/, so the scope \(host\) moved/,
  ],
  [
    'a seed that failed after a redirect',
    { seed: redirect('http://b.test/'), linked: [refused('http://b.test/', 'DNS_FAILED', 'No such\nname')] },
    /b\.test\/, which could not be fetched\. DNS_FAILED: No such name\./,
  ],
  ['a redirect loop', { seed: redirect(`${HOME}x`), linked: [aPage(`${HOME}x`, redirect(HOME))] }, /not be fetched/],
];
for (const [title, crawl, expected] of CASES) {
  test(`the summary tells of ${title}`, async (t) => t.regex(await summaryOf(crawl), expected));
}

test('the summary is silent on what is no surprise', async (t) => {
  t.notRegex(await summaryOf({ given: { scope: 'page' } }), /one page/);
  t.notRegex(await summaryOf({ status: { pages: 2 } }), /one page/);
  t.notRegex(
    await summaryOf({ seed: redirect('https://www.a.test/'), linked: [aPage('https://www.a.test/')] }),
    /moved/,
  );
});

for (const [status, code] of [
  [{ failed: 9 }, 0],
  [{ seedsFetched: 0 }, 1],
  [{ state: 'stopped', stopReason: 'max-time', seedsFetched: 0 }, 0],
  [{ state: 'stopped', stopReason: 'min-free' }, 3],
  [{ state: 'stopped', stopReason: 'interrupted' }, 130],
] as const) {
  test(`${JSON.stringify(status)} exits ${code}`, (t) => t.is(exitCodeOf(aStatus(status)), code));
}
