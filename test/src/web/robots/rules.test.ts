import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import test from 'ava';
import { MAX_CRAWL_DELAY_MS, MAX_ROBOTS_BYTES, parseRobots, RobotsRules } from '../../../../src/web/robots/rules.js';
import { conformanceJson, conformancePath, conformanceTest } from '../../../support/conformance.js';
import { seededRandom } from '../../../support/random.js';

const parse = (text: string) => parseRobots(Buffer.from(text, 'latin1'));
const forbiddenBy = (body: Buffer, path: string) =>
  new RobotsRules(parseRobots(body)).forbiddenBy(new URL(`http://a.test${path}`).href);
const forAll = (rules: string) => Buffer.from(`User-agent: *\n${rules}`, 'latin1');

// Both give the URL with a raw "ツ", and expect it not to match a rule for that very path, because Google's
// library leaves percent-encoding to its caller. We only ever request the encoded URL, and RFC 9309 §2.2.2
// compares that. The rule is raw in the first case and encoded in the second.
const EXCEPTIONS = ['correctness/non-ascii-paths/2/2', 'correctness/non-ascii-paths/3/2'];

conformanceTest("398 of Google's 400 cases pass", (t) => {
  const cases: any[] = conformanceJson('robots/google-spec/cases.json');
  const failed = cases.filter(({ robotsBase64, userAgent, url, allowed }) => {
    const rules = new RobotsRules(parseRobots(Buffer.from(robotsBase64, 'base64'), userAgent));
    return (rules.forbiddenBy(url) === undefined) !== allowed;
  });
  t.is(cases.length, 400);
  t.deepEqual(
    failed.map(({ id }) => id),
    EXCEPTIONS,
  );
});

conformanceTest('sample files give the rules and delays that their authors meant', (t) => {
  const sample = (name: string, agent?: string) =>
    parseRobots(readFileSync(conformancePath(`robots/samples/${name}.txt`)), agent);
  const utf8 = sample('robots-with-utf8-bom');
  t.regex(utf8.rules, /^Disallow: \/login\.aspx\n/);
  t.deepEqual(sample('robots-with-utf16le-bom'), utf8);
  t.deepEqual(sample('robots-with-utf16be-bom'), utf8);
  t.deepEqual(sample('crawl-delay-group-merging', 'mybot'), {
    rules: 'Disallow: /private/',
    crawlDelayMs: 10_000,
    sitemaps: [],
  });
  t.is(sample('crawl-delay-group-merging', 'yourbot').crawlDelayMs, undefined);
  t.is(sample('crawl-delay-group-merging').crawlDelayMs, 30_000);
  t.deepEqual(sample('sitemap-robots-dedup').sitemaps, ['http://example.org/sitemap.xml']);
});

for (const [title, rules, path, expected] of [
  ['names the longest rule', 'Disallow: /p\nDisallow: /private # ours', '/private/a', 'Disallow: /private'],
  ['lets Allow win a tie', 'Disallow: /a\nAllow: /a', '/a', undefined],
  ['reads a misspelt key', 'Dissalow : /a', '/a', 'Disallow: /a'],
  ['matches UTF-8 that ends in byte A0', 'Disallow: /\xc3\xa0', '/à', 'Disallow: /%C3%A0'],
  ['matches bytes that are not UTF-8', 'Disallow: /caf\xe9', '/caf%e9', 'Disallow: /caf%E9'],
  ['matches brackets and quotes', "Disallow: /*?f[a]='{|^}'", "/x?f[a]='{|^}'", "Disallow: /*?f[a]='{|^}'"],
  ['matches a space', 'Disallow: /a b', '/a b', 'Disallow: /a b'],
  ['takes ~ for %7E', 'Disallow: /\nAllow: /%7ejo', '/~jo', undefined],
  ['sees through an escaped letter in the URL', 'Disallow: /private', '/%70rivate', 'Disallow: /private'],
  ['sees through an escaped letter in the rule', 'Disallow: /%70rivate', '/private', 'Disallow: /%70rivate'],
  ['keeps %2F apart from a slash', 'Disallow: /a/b', '/a%2Fb', undefined],
  ['takes %2A for a plain star', 'Disallow: /a%2A', '/a*', 'Disallow: /a%2A'],
  ['does not take %2A for a wildcard', 'Disallow: /a%2A', '/ab', undefined],
  ['takes an inner $ as plain', 'Disallow: /a$b', '/a$b', 'Disallow: /a$b'],
  ['sees an empty query', 'Disallow: /*?', '/a?', 'Disallow: /*?'],
  ['tells an empty query from none', 'Disallow: /a$', '/a?', undefined],
  ['leaves dot segments in a query alone', 'Disallow: /a?/../b', '/a?/../b', 'Disallow: /a?/../b'],
] as const) {
  test(`forbiddenBy ${title}`, (t) => t.is(forbiddenBy(forAll(rules), path), expected));
}

test('a BOM does not hide the first line', (t) => {
  const text = '\ufeffUser-agent: *\r\nDisallow: /é';
  for (const body of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    t.is(forbiddenBy(body, '/é'), 'Disallow: /%C3%A9');
  }
});

test('only our own groups are kept, and sitemaps from anywhere', (t) => {
  const text = `Sitemap: /a.xml\nUser-agent: *\nDisallow: /\nCrawl-delay: 9
    User-agent: Shoal/1.0\nSitemap: /\xc3\xa9.xml\nUser-agent: other\nDisallow: /x\nDisallow: /x
    User-agent: shoalbot\nDisallow: /y\nUser-agent: SHOAL\nAllow: /x/z`;
  t.deepEqual(parse(text), { rules: 'Disallow: /x\nAllow: /x/z', sitemaps: ['/a.xml', '/é.xml'] });
  t.is(parse('User-agent: *\nDisallow: /\nUser-agent: shoal\nDisallow:').rules, '');
  t.deepEqual(parse('<!doctype html><title>Not found</title>'), { rules: '', sitemaps: [] });
});

test('Crawl-delay is a plain number of seconds, and has a cap', (t) => {
  const delayMs = (value: string) => parseRobots(forAll(`Crawl-delay: ${value}`)).crawlDelayMs;
  t.deepEqual(['2', '0.25', '.5', '86400'].map(delayMs), [2000, 250, 500, MAX_CRAWL_DELAY_MS]);
  for (const value of ['', '0', '-1', 'soon', '0x10', '1e3', 'Infinity']) t.is(delayMs(value), undefined, value);
  t.is(parse('User-agent: *\nCrawl-delay: 1\nUser-agent: other\nCrawl-delay: 99').crawlDelayMs, 1000);
});

test('the line that the size limit cuts is dropped', (t) => {
  const head = 'User-agent: *\nDisallow: /\n'.padEnd(MAX_ROBOTS_BYTES - '\nAllow: /'.length, '#');
  const text = `${head}\nAllow: /public\nAllow: /late\n`;
  t.is(parse(text).rules, 'Disallow: /');
  t.is(parse(text.slice(0, MAX_ROBOTS_BYTES)).rules, 'Disallow: /');
});

test('a full file of wildcards still gives the longest match', (t) => {
  const rules = Array.from({ length: 12_000 }, (_, i) => `Disallow: /*a*a*a*a*a*a*a*a*a*${i}`);
  const robots = new RobotsRules(parseRobots(forAll(rules.join('\n'))));
  const url = `http://a.test/${'a'.repeat(2000)}`;
  t.is(robots.forbiddenBy(url), undefined);
  t.is(robots.forbiddenBy(`${url}11999`), rules[11_999]);
});

test('narrowing the rules never changes what robots-parser would say of them all', (t) => {
  const robotsParser = createRequire(import.meta.url)('robots-parser');
  const seed = 1;
  const { below, pick } = seededRandom(seed);
  const word = (parts: string[]) => Array.from({ length: below(5) }, () => pick(parts)).join('');
  const rule = () =>
    `${pick(['Allow', 'Disallow'])}: /${word(['a', 'b', '/', '*a', '*b'])}${pick(['', '', '$', '*', '*$'])}`;
  for (let round = 0; round < 2000; round++) {
    const body = forAll(Array.from({ length: 8 }, rule).join('\n'));
    const path = `/${word(['a', 'b', 'ab', '/'])}`;
    const allowed = robotsParser('http://a.test/robots.txt', body.toString()).isAllowed(`http://a.test${path}`);
    t.is(forbiddenBy(body, path) === undefined, allowed, `seed ${seed}: ${path} under\n${body}`);
  }
});
