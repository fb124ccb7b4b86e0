import test from 'ava';
import { find } from '../../../shards/search/find.js';
import { parseQuery } from '../../../shards/search/query.js';
import { openIndex } from '../../../shards/search/schema.js';
import { addTexts, beginPass, endPass, listInPass } from '../../../shards/search/writer.js';
import { seededRandom } from '../../support/random.js';

/** One pass, over texts by URL. Gives the URLs whose text the index asked for. */
function fill(db, texts: Record<string, string>, anchors = []) {
  const { pass } = beginPass(db);
  const pages = Object.entries(texts).map(([url, text]) => ({ key: url, url, stamp: text, rank: 1, title: '', text }));
  const wanted = listInPass(db, { pass, pages, anchors });
  addTexts(
    db,
    pages.filter(({ key }) => wanted.includes(key)),
  );
  while (!endPass(db, { pass, crawlVersion: 'v' }));
  return wanted;
}
const urlsFor = (db, text: string) =>
  find(db, { text, limit: 1000 })
    .map(({ url }) => url)
    .sort();

test('Boolean queries equal a scan of every page (seed 5)', (t) => {
  const { below, pick } = seededRandom(5);
  const words = ['cat', 'catalog', 'dog', 'dot', 'fish', 'fig', 'owl', 'ox', 'yak', 'zebra'];
  const hosts = ['a.test', 'www.a.test', 'ba.test'];
  const pages = Array.from({ length: 60 }, (_, at) => [
    `http://${pick(hosts)}/${at}`,
    `${Array.from({ length: below(8) }, () => pick(words)).join(' ')} n${at}`,
  ]);
  const db = openIndex(':memory:');
  fill(db, Object.fromEntries(pages));
  function query(depth: number): [string, (url: string, text: string) => boolean] {
    const [word, other, host] = [pick(words), pick(words), pick(hosts)];
    const kind = below(depth === 0 ? 4 : 9);
    if (kind === 0) return [word, (_, text) => text.includes(` ${word} `)];
    if (kind === 1) return [`"${word} ${other}"`, (_, text) => text.includes(` ${word} ${other} `)];
    if (kind === 2) return [`${word.slice(0, 2)}*`, (_, text) => text.includes(` ${word.slice(0, 2)}`)];
    if (kind === 3) return [`site:${host}`, (url) => `.${new URL(url).host}`.endsWith(`.${host}`)];
    const [[a, isA], [b, isB], [c, isC]] = [query(depth - 1), query(depth - 1), query(0)];
    if (kind === 4) return [`NOT ${a}`, (...page) => !isA(...page)];
    if (kind === 5) return [`(${a} AND ${b})`, (...page) => isA(...page) && isB(...page)];
    if (kind === 6) return [`(${a} NOT ${b})`, (...page) => isA(...page) && !isB(...page)];
    return [`(${a} OR ${b} ${c})`, (...page) => isA(...page) || (isB(...page) && isC(...page))];
  }
  for (let round = 0; round < 150; round++) {
    const [text, passes] = query(3);
    const scanned = pages.filter(([url, body]) => passes(url, ` ${body} `)).map(([url]) => url);
    t.deepEqual(urlsFor(db, text), scanned.sort(), text);
  }
});

test('words are found however they are written, and marked as the page has them', (t) => {
  const db = openIndex(':memory:');
  fill(db, { 'http://a.test/': '🐟 Running to the CAFÉ in Straße, 東京都のデータベース, Ёлка' });
  const table = {
    runs: 'Running',
    'runni*': 'Running',
    cafe: 'CAFÉ',
    strasse: 'Straße',
    京都: '京都',
    ﾃﾞｰﾀ: 'データ',
    елка: 'Ёлка',
    '"the café"': 'the CAFÉ',
  };
  for (const [text, marked] of Object.entries(table)) {
    const marks = find(db, { text, limit: 1 }).flatMap((hit) =>
      hit.highlights.map(({ start, end }) => hit.snippet.slice(start, end)),
    );
    t.deepEqual(marks, [marked], text);
  }
  t.deepEqual(urlsFor(db, '都京 OR (cafe -run)'), []);
});

test('any text is answered, or refused as a bad query (seed 6)', (t) => {
  const { below, pick } = seededRandom(6);
  const db = openIndex(':memory:');
  fill(db, { 'http://a.test/': 'a b' });
  const pieces = [...'ab  ()"*-:^{\'\0é東\ud800', ' AND ', ' OR ', ' NOT ', 'site:', 'NEAR', 'title:'];
  const texts = Array.from({ length: 1500 }, () => Array.from({ length: below(9) }, () => pick(pieces)).join(''));
  const deep = Array.from({ length: 12 }, (_, depth) => `${'a OR b NOT c ('.repeat(depth)}a*${')'.repeat(depth)}`);
  for (const text of [...texts, ...deep, `${'NOT '.repeat(10)}a`, 'a '.repeat(500), 'a OR '.repeat(199).concat('b')]) {
    try {
      urlsFor(db, text);
    } catch (error) {
      t.is(error.code, 'BAD_QUERY', `${JSON.stringify(text)}: ${error.message}`);
    }
  }
  t.throws(() => parseQuery('cat (dog'), { message: /character 5.*never closed.*\n {2}cat \(dog\n {6}\^$/ });
});

test('a pass reads only what changed, and drops the pages and anchors that went', (t) => {
  const db = openIndex(':memory:');
  const [a, b, c] = ['http://a.test/a', 'http://a.test/b', 'http://a.test/c'];
  fill(db, { [a]: 'apple', [b]: 'berry', [c]: 'cherry' }, [{ key: a, text: 'Orchard' }]);
  t.deepEqual(urlsFor(db, 'orchard'), [a]);
  t.deepEqual(fill(db, { [a]: 'apple', [b]: 'banana' }), [b]);
  t.deepEqual(urlsFor(db, 'orchard OR berry OR cherry'), []);
  t.deepEqual(urlsFor(db, 'apple OR banana'), [a, b]);
});
