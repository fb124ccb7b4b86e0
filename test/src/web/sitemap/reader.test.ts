import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { parseDate } from '../../../../src/web/sitemap/date.js';
import { SitemapReader } from '../../../../src/web/sitemap/reader.js';
import { conformanceJson, conformancePath, conformanceTest } from '../../../support/conformance.js';
import { seededRandom } from '../../../support/random.js';

function read(body: string | Buffer, size = () => 65_536) {
  const bytes = Buffer.from(body);
  const reader = new SitemapReader();
  for (let at = 0, step = size(); at < bytes.length; at += step, step = size())
    reader.write(bytes.subarray(at, at + step));
  return reader.end();
}
const hrefsOf = (body: string | Buffer) => read(body)?.entries.map(({ href }) => href);
const urlset = (inner: string) => `<urlset>${inner}</urlset>`;
const ONE = urlset('<url><loc>http://a.test/é</loc></url>');

conformanceTest("crawler-commons' samples give their URLs, whole or byte by byte", (t) => {
  for (const { file, format, urls } of conformanceJson('sitemaps/expected.json')) {
    for (const size of [1, 65_536]) {
      const listing = read(readFileSync(conformancePath(`sitemaps/samples/${file}`)), () => size);
      t.deepEqual([listing?.format, listing?.entries.map(({ href }) => href)], [format, urls], file);
    }
  }
});

for (const [title, body] of Object.entries({
  'with a BOM': `\ufeff${ONE}`,
  'in UTF-16': Buffer.from(`\ufeff${ONE}`, 'utf16le'),
  'in Latin-1': Buffer.from(`\n<?xml version="1.0" encoding="ISO-8859-1"?>${ONE}`, 'latin1'),
  'packed twice': gzipSync(gzipSync(ONE)),
  'that breaks off': ONE.replace('</urlset>', '<url><loc>http://a.test/hal'),
  'with a DTD and a comment': `<!DOCTYPE x [<!ENTITY a "b">]><!-- <html> -->${ONE}`,
  'with image:loc first': ONE.replace('<loc>', '<image:image><image:loc>/i</image:loc></image:image><loc>'),
  'as text with CRLF': '# pages\r\n\r\n http://a.test/é \r\n',
  'as RSS 1.0': '<rdf:RDF><item><atom:link href="/no"/><link>http://a.test/&#233;</link></item></rdf:RDF>',
  'as Atom': "<feed><entry><link rel='edit' href='/no'/><link href='http://a.test/é'/></entry></feed>",
})) {
  test(`a sitemap ${title} is read`, (t) => t.deepEqual(hrefsOf(body), ['http://a.test/é']));
}

test('other documents are no sitemaps', (t) => {
  for (const body of ['', 'see http://a.test/', `<html>${ONE}`, gzipSync(gzipSync(gzipSync(ONE)))])
    t.is(read(body), undefined);
});

test('dates are read in UTC unless they name a zone', (t) => {
  const noon = ['2024-03-01T12:00', '2024-03-01 13:00:00+0100', 'Fri, 01 Mar 24 07:00:00 EST', '1 Mar 2024 12:00'];
  for (const text of noon) t.is(parseDate(text), Date.UTC(2024, 2, 1, 12), text);
  t.is(parseDate('2024-03'), Date.UTC(2024, 2));
  for (const text of ['', 'page 1', '2024-13-01']) t.is(parseDate(text), undefined);
});

test('entries past 50,000 are counted, and a bomb is cut at 50 MiB', (t) => {
  const long = read('http://a.test/\n'.repeat(50_002));
  t.deepEqual([long?.entries.length, long?.dropped], [50_000, 2]);
  const bomb = Buffer.concat([gzipSync(ONE), ...Array(5000).fill(gzipSync(Buffer.alloc(1 << 20, ' ')))]);
  t.like(read(bomb), { isCut: true, entries: [{ href: 'http://a.test/é' }] });
});

const PIECES =
  `<url> </url> <loc> </loc> <lastmod> <item> </item> <entry> </entry> <link <link> href=" " > < /> <!-- --> -
  <![CDATA[ ]]> ] <! &amp; & &#x 2024-01-01 http://a.test/ é #`
    .split(/\s+/)
    .concat(' ', '\n', '\0');
const ROOTS = ['<urlset><url><loc>', '<rss><item>', '<feed><entry><link ', 'http://a.test/\n', ''];

test('fuzz: any input is read without a crash, and the same however it is split or packed', (t) => {
  for (let seed = 0; seed < 600; seed++) {
    const { pick, below } = seededRandom(seed);
    const text = pick(ROOTS) + Array.from({ length: below(200) }, () => pick(PIECES)).join('');
    const whole = read(text);
    t.deepEqual(
      read(text, () => 1 + below(12)),
      whole,
      `seed ${seed}`,
    );
    if (seed % 5 > 0) continue;
    const packed = gzipSync(text);
    t.deepEqual(
      read(packed, () => 1 + below(40)),
      whole,
      `seed ${seed}`,
    );
    packed[below(packed.length)] = below(256);
    t.notThrows(() => read(packed), `seed ${seed}`);
  }
});

// No clock is read: at this size, quadratic work would outlast the test runner's timeout.
test('fuzz: a megabyte of any one piece is read to its end', (t) => {
  const { pick } = seededRandom(1);
  for (const piece of PIECES) t.notThrows(() => read(pick(ROOTS) + piece.repeat(1e6 / piece.length), () => 1024));
});

test("an entry's translations are read only where they are asked for", (t) => {
  const links = `<x:link rel="alternate" hreflang='de' href="/de?a&amp;b"/><x:link rel="alternate" media="print" href="/p"/>`;
  const body = gzipSync(urlset(`<url>${links}<loc>http://a.test/</loc></url><url><loc>http://a.test/2</loc></url>`));
  const reader = new SitemapReader(true);
  reader.write(body);
  t.deepEqual(
    reader.end()?.entries.map(({ alternates }) => alternates),
    [[{ href: '/de?a&b', lang: 'de' }], undefined],
  );
  t.is(read(body)?.entries[0]?.alternates, undefined);
});
