import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { generateSite } from '../../../../bench/sample-site.js';
import { pageRank } from '../../../../cluster/answers/rank/page-rank.js';
import { rankingOf } from '../../../../cluster/answers/rank/ranks.js';
import { storedRanks } from '../../../../cluster/answers/rank/stored.js';
import type { Tables } from '../../../../cluster/tables/tables.js';
import { standingOf } from '../../../../shards/policy/cash.js';
import { Duck } from '../../../../shards/tables/duck.js';
import { isVote } from '../../../../src/content/links/votes.js';
import { UrlReader } from '../../../../src/web/url/reader.js';
import { all } from '../../../support/all.js';
import { scratchDir } from '../../../support/scratch.js';

const urls = new UrlReader({ stripParams: [], ignoreQuery: false });
const urlOf = (name: string) => `http://a.test/${name}`;

/** A page is its links, as `name`, `name:kind` or `name:kind:rel`; an object is any other record. */
async function tablesOf(t: ExecutionContext, web: Record<string, string | object>, more = {}): Promise<Tables> {
  const scratchFolder = scratchDir(t);
  const duck = await Duck.open({ memoryMb: 100, threads: 1, spillFolder: scratchFolder });
  t.teardown(() => duck.close());
  await duck.run(`
    CREATE TABLE urls (key TEXT, url TEXT, sort_key TEXT, host TEXT, outcome TEXT, type TEXT, nofollow BOOL, redirect_key TEXT);
    CREATE TABLE page_links (source_key TEXT, position INT, target_key TEXT, kind TEXT, is_vote BOOL)`);
  for (const [name, entry] of Object.entries(web)) {
    const given = typeof entry === 'string' ? { to: entry } : entry;
    const page = { to: '', outcome: 'FETCHED', type: 'text/html', nofollow: false, redirectTo: null, ...given };
    const row = [urlOf(name), page.outcome, page.type, page.nofollow, page.redirectTo];
    await duck.run(`INSERT INTO urls VALUES ($1, $1, $1, 'a.test', $2, $3, $4, $5)`, row);
    for (const [at, link] of (page.to.match(/\S+/g) ?? []).entries()) {
      const [target = '', kind = 'anchor', rel = ''] = link.split(':');
      const values = [urlOf(name), at, urls.parse(urlOf(target))!.key, kind, isVote(kind, rel)];
      await duck.run('INSERT INTO page_links VALUES (?, ?, ?, ?, ?)', values);
    }
  }
  return Object.assign(duck, { scratchFolder, version: 'first', sources: [], ...more }) as unknown as Tables;
}

async function ranked(t: ExecutionContext, web: Record<string, string | object>) {
  const rows = await all((await rankingOf(await tablesOf(t, web))).best);
  const scores = Object.fromEntries(rows.map(({ url, score }) => [url.slice(urlOf('').length), +score.toFixed(8)]));
  return { rows, scores };
}
const redirect = (name: string) => ({ outcome: 'REDIRECTED', redirectTo: urlOf(name) });

// b = 0.075 + 0.85 (a + b / 2), and a + b = 1.
const A_TO_B = { b: +(37 / 57).toFixed(8), a: +(20 / 57).toFixed(8) };
for (const [title, web] of Object.entries({
  'a dead end': { a: 'b', b: '' },
  'repeats and links to self': { a: 'a b b b?utm_source=x', b: 'b' },
  redirects: { a: 'r', r: redirect('s'), s: redirect('b'), b: '' },
  'a loop of redirects': { a: 'b r', r: redirect('s'), s: redirect('r'), b: '' },
  'a canonical': { a: 'c', c: 'b:canonical a', b: 'b:canonical' },
  'a canonical that was not fetched': { a: 'b', b: 'gone:canonical' },
  'a loop of canonicals': { a: 'b b:canonical', b: 'a:canonical' },
  'a nofollow link': { a: 'b', b: 'a:anchor:nofollow' },
  'a nofollow page': { a: 'b', b: { to: 'a', nofollow: true } },
  'assets and errors': {
    a: 'b css:stylesheet e',
    b: 'a:listed',
    css: { type: 'text/css' },
    e: { outcome: 'HTTP_ERROR' },
  },
  'a linked file': { a: 'b', b: { type: 'application/pdf' } },
}))
  test(`rank sees through ${title}`, async (t) => {
    const { rows, scores } = await ranked(t, web);
    t.deepEqual(scores, A_TO_B);
    t.is(rows[0]?.inlinks, 1);
  });

const unread = (count: number) => Array.from({ length: count }, (_, at) => `u${at}`);
const queued = (names: string[]) => Object.fromEntries(names.map((name) => [name, { outcome: 'QUEUED' }]));

test('links to unread pages keep their share, and those pages get no score', async (t) => {
  const names = unread(9);
  const { scores } = await ranked(t, { wide: `x ${names.join(' ')}`, narrow: 'y', x: '', y: '', ...queued(names) });
  t.deepEqual(Object.keys(scores).slice(0, 2), ['y', 'x']);
  t.true(Math.abs(Object.values(scores).reduce((sum, score) => sum + score) - 1) < 1e-7);
});

test('unread pages link back to a page whose read targets do', async (t) => {
  const names = unread(9);
  const web = { home: 'big small', big: `home ${names.join(' ')}`, small: 'home', ...queued(names) };
  const { scores } = await ranked(t, web);
  t.true((scores.big as number) > 1.5 * (scores.small as number));
});

test('an empty crawl has no ranks', async (t) => t.deepEqual((await ranked(t, {})).scores, {}));

test('ranks are kept until the links change, or their file is damaged', async (t) => {
  const folder = scratchDir(t);
  let made = 0;
  async function stored(version: string, a: string): Promise<string> {
    const tables = await tablesOf(t, { a, b: '' }, { version, sources: [{ folder }] });
    return readFileSync(await storedRanks(tables, (path) => writeFile(path, `${++made}`)), 'utf8');
  }
  t.deepEqual([await stored('1', 'b'), await stored('1', 'b'), await stored('2', 'b c:image')], ['1', '1', '1']);
  t.is(await stored('3', 'b:anchor:nofollow'), '2');
  await writeFile(join(folder, 'ranks.parquet'), '9');
  t.is(await stored('3', 'b:anchor:nofollow'), '3');
});

test('the scores do not depend on how many nodes memory holds', async (t) => {
  const site = generateSite(100, 1);
  // Every tenth node is an edge, and nothing links to the nodes from 40 to 59.
  const targetsOf = (node: number) => (node % 10 === 0 ? [] : site[node]!.filter((to) => to < 40 || to >= 60));
  const nodes = site.map((_, node) => (node % 10 === 0 ? [3, 0, 0, 0] : [0, targetsOf(node).length, 0.05, 0.02]));
  const pairs = site.flatMap((_, node) => targetsOf(node).map((to) => [node, to]));
  const links = (size: number) => pairs.toSorted((a, b) => Math.floor(a[1]! / size) - Math.floor(b[1]! / size));
  const scores = (blockNodes: number) => all(pageRank({ nodes: () => nodes, links }, blockNodes));
  const whole = await scores(100);
  t.is(whole.length, 90);
  t.deepEqual(await scores(7), whole);
});

test('more cash sorts earlier', (t) => {
  const standings = [Infinity, 5, 1, 0.5, 1e-6, 0].map(standingOf);
  t.deepEqual([...new Set(standings)].sort(), standings);
});
