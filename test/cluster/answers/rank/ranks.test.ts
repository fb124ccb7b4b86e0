import test from 'ava';
import { rankDocuments } from '../../../../cluster/answers/rank/ranks.js';
import { RowFile } from '../../../../cluster/answers/rank/row-file.js';
import { UrlIds } from '../../../../cluster/answers/rank/url-ids.js';
import { standingOf } from '../../../../shards/policy/cash.js';
import { UrlReader } from '../../../../src/web/url/reader.js';

const urls = new UrlReader({ stripParams: [], ignoreQuery: false });
const urlOf = (name: string) => `http://a.test/${name}`;

/** A page is its links, as `name`, `name:kind` or `name:kind:rel`; an object is any other record. */
async function ranked(web: Record<string, string | object>) {
  async function* documents() {
    for (const [name, entry] of Object.entries(web)) {
      const { to = '', ...facts } = (typeof entry === 'string' ? { to: entry } : entry) as { to?: string };
      const links = (to.match(/\S+/g) ?? []).map((link) => {
        const [target = '', kind = 'anchor', rel = ''] = link.split(':');
        return { kind, rel, address: urls.parse(urlOf(target)) };
      });
      const page = { outcome: 'FETCHED', type: 'text/html', ...facts };
      yield { page, address: urls.parse(urlOf(name)), links } as never;
    }
  }
  const ranks = await rankDocuments(documents(), urls);
  const scores = Object.fromEntries(
    [...ranks].map(({ url, score }) => [url.slice(urlOf('').length), +score.toFixed(8)]),
  );
  return { ranks, scores };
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
    const { ranks, scores } = await ranked(web);
    t.deepEqual(scores, A_TO_B);
    t.is(ranks.inlinksOf(urlOf('b')), 1);
    t.is(ranks.scoreOf(urlOf('unknown')), undefined);
  });

const unread = (count: number) => Array.from({ length: count }, (_, at) => `u${at}`);
const queued = (names: string[]) => Object.fromEntries(names.map((name) => [name, { outcome: 'QUEUED' }]));

test('links to unread pages keep their share, and those pages get no score', async (t) => {
  const names = unread(9);
  const { scores } = await ranked({ wide: `x ${names.join(' ')}`, narrow: 'y', x: '', y: '', ...queued(names) });
  t.deepEqual(Object.keys(scores).slice(0, 2), ['y', 'x']);
  t.true(Math.abs(Object.values(scores).reduce((sum, score) => sum + score) - 1) < 1e-7);
});

test('unread pages link back to a page whose read targets do', async (t) => {
  const names = unread(9);
  const web = { home: 'big small', big: `home ${names.join(' ')}`, small: 'home', ...queued(names) };
  const { scores } = await ranked(web);
  t.true((scores.big as number) > 1.5 * (scores.small as number));
});

test('an empty crawl has no ranks', async (t) => t.deepEqual((await ranked({})).scores, {}));

test('URLs keep their numbers as the table grows', (t) => {
  const ids = new UrlIds();
  const keys = unread(70_000).map(urlOf);
  t.true(keys.every((key, at) => ids.add(key) === at + 1));
  t.true(keys.every((key, at) => ids.find(key) === at + 1));
});

test('rows come back whole from many blocks', async (t) => {
  const file = await RowFile.create();
  t.teardown(() => file.close());
  for (let source = 0; source < 7; source++) await file.append(source, Array(100_000).fill(source));
  const seen = [];
  for await (const [source, targets] of file.rows()) seen.push(targets.filter((target) => target === source).length);
  t.deepEqual(seen, Array(7).fill(100_000));
});

test('more cash sorts earlier', (t) => {
  const standings = [Infinity, 5, 1, 0.5, 1e-6, 0].map(standingOf);
  t.deepEqual([...new Set(standings)].sort(), standings);
});
