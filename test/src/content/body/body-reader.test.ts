import { gzipSync } from 'node:zlib';
import test from 'ava';
import { BodyReader } from '../../../../src/content/body/body-reader.js';
import { unpack } from '../../../../src/content/links/link.js';
import type { Family } from '../../../../src/web/http/family.js';
import { absoluteUrl } from '../../../../src/web/url/resolve.js';
import { conformanceJson, conformanceTest } from '../../../support/conformance.js';

const ORIGIN = 'http://example.com';
const PAGE = '/d/p.html';
const PNG = '\x89PNG\r\n\x1a\n\0\0\0\rIHDR';
const FILLER = `<!--${' '.repeat(70_000)}-->`;

type Response = { type?: string; status?: number; headers?: string[]; path?: string; wants?: Family[] };

function open({ type, status = 200, headers = [], path = PAGE, wants }: Response, large?: 'later') {
  const reader = new BodyReader(ORIGIN + path, (family) => wants?.includes(family) ?? true, large);
  const all = type === undefined ? headers : ['Content-Type', type, ...headers];
  reader.head({ httpVersion: '1.1', status, statusText: '', headers: all });
  return reader;
}

/** `body` has one character for each byte. */
function read(body: string, response: Response, chunkBytes = Number.POSITIVE_INFINITY) {
  const reader = open(response);
  for (let i = 0; i < body.length; i += chunkBytes) reader.write(Buffer.from(body.slice(i, i + chunkBytes), 'latin1'));
  const reading = reader.end();
  return { ...reading, links: unpack(reading.links) };
}

const utf16 = (text: string) => Buffer.from(text, 'utf16le').toString('latin1');

for (const [title, body, response, type, family] of [
  ['a PDF labelled as a page', '%PDF-1.7\n', { type: 'text/html' }, 'application/pdf', 'pdf'],
  ['an image labelled as a page', PNG, { type: 'text/html' }, 'image/png', 'image'],
  ['an image labelled as another', PNG, { type: 'image/jpeg' }, 'image/png', 'image'],
  ['a page labelled as an image', '<!DOCTYPE html>', { type: 'image/png' }, 'text/html', 'html'],
  ['a page with NUL bytes', `${'\0'.repeat(99)}<p>`, { type: 'text/html' }, 'text/html', 'html'],
  ['an unlabelled page', '\xEF\xBB\xBF\n <HTML>', {}, 'text/html', 'html'],
  ['an unlabelled page in UTF-16', utf16('\ufeff<html>'), {}, 'text/html', 'html'],
  ['markup under nosniff', '<html>', { headers: ['X-Content-Type-Options', 'nosniff'] }, 'text/plain', 'text'],
  ['markup sent as plain text', '<html>', { type: 'text/plain' }, 'text/plain', 'text'],
  ['XHTML sent as XML', '<?xml version="1.0"?><html>', { type: 'text/xml' }, 'application/xhtml+xml', 'html'],
  ['an unlabelled sitemap', '<?xml version="1.0"?><urlset>', {}, 'text/xml', 'xml'],
  ['a feed', '<rss>', { type: 'application/rss+xml' }, 'application/rss+xml', 'xml'],
  ['unlabelled SVG', '<svg xmlns="">', {}, 'image/svg+xml', 'image'],
  ['unlabelled JSON', '{"a":1}', {}, 'application/json', 'json'],
  ['CSS sent as plain text', 'a{}', { type: 'text/plain', path: '/s.CSS?v=1' }, 'text/css', 'css'],
  [
    'a script sent as bytes',
    'f()',
    { type: 'application/octet-stream', path: '/a.js' },
    'text/javascript',
    'javascript',
  ],
  ['a table that starts like a bitmap', 'BMW,1998,blue,4 doors', { path: '/a.csv' }, 'text/csv', 'csv'],
  ['a page at a script’s URL', 'Not here', { type: 'text/html', path: '/a.js' }, 'text/html', 'html'],
  ['bytes sent as plain text', '\x01\x02'.repeat(99), { type: 'text/plain' }, 'application/octet-stream', 'other'],
  ['plain text with a stray NUL', 'a\0b', { type: 'text/plain' }, 'text/plain', 'text'],
  ['an EPUB', 'PK\x03\x04', { type: 'application/epub+zip' }, 'application/epub+zip', 'other'],
  ['a zip file', 'PK\x03\x04', { type: 'application/octet-stream' }, 'application/zip', 'archive'],
  ['sound in an MP4 file', '\0\0\0\x18ftypmp42', { type: 'audio/mp4' }, 'audio/mp4', 'audio'],
  ['an unlabelled film', '\0\0\0\x18ftypmp42', {}, 'video/mp4', 'video'],
  ['a font sent as plain text', 'wOF2\0\x01\0\0', { type: 'text/plain' }, 'font/woff2', 'font'],
] as [string, string, Response, string, Family][]) {
  test(`${title} is ${type}`, (t) => {
    t.like(read(body, response), { type, family });
    t.like(read(body, response, 1), { type, family });
  });
}

for (const [source, type, body, charset, title] of [
  ['a BOM before the header', 'text/html;charset=koi8-r', '\xEF\xBB\xBF<title>\xC3\xA9</title>', 'utf-8', 'é'],
  [
    'the header before meta',
    'text/html;charset=latin1',
    '<meta charset=utf-8><title>\x80</title>',
    'windows-1252',
    '€',
  ],
  [
    'meta, after a bad label',
    'text/html; charset=none',
    '<meta charset="windows-1251"><title>\xC4\xE0</title>',
    'windows-1251',
    'Да',
  ],
  [
    'an XML declaration',
    'application/xhtml+xml',
    '<?xml version="1.0" encoding="cp1251"?><title>\xC4</title>',
    'windows-1251',
    'Д',
  ],
  ['valid UTF-8', 'text/html', '<title>\xC3\xA9</title>', 'utf-8', 'é'],
  ['valid UTF-8 far down', 'text/html', `${FILLER}<title>\xF0\x9F\x98\x80</title>`, 'utf-8', '😀'],
  ['invalid UTF-8 far down', 'text/html', `${FILLER}<title>\xE9</title>`, 'windows-1252', 'é'],
  ['UTF-8 cut inside a character', 'text/html', '<title>\xC3\xA9</title>\xC3', 'utf-8', 'é'],
  [
    'no meta in a late script',
    'text/html',
    `${' '.repeat(2000)}<script>"<meta charset=gbk>"</script><title>\xC3\xA9</title>`,
    'utf-8',
    'é',
  ],
  ['a UTF-16 BOM', 'text/html', utf16(`\ufeff${FILLER}<title>Д😀</title>`), 'utf-16le', 'Д😀'],
  [
    'ISO-2022-JP, whose kanji look like markup',
    'text/html',
    '<meta charset=iso-2022-jp><title>\x1B$B</\x1B(B</title>',
    'iso-2022-jp',
    '鹿',
  ],
  ['@charset', 'text/css', '@charset "koi8-r";', 'koi8-r', undefined],
] as const) {
  test(`the charset follows from ${source}`, (t) => {
    for (const chunkBytes of [1, 700, 1e6]) t.like(read(body, { type }, chunkBytes), { charset, title });
  });
}

conformanceTest('charsets are found as html5lib expects, late declarations included', (t) => {
  for (const { id, bytesBase64, encoding } of conformanceJson('encoding/cases.json')) {
    const body = Buffer.from(bytesBase64, 'base64').toString('latin1');
    for (const chunkBytes of [7, 1e6]) t.is(read(body, { type: 'text/html' }, chunkBytes).charset, encoding, id);
  }
});

test('a link on a legacy page has its path in UTF-8 and its query in the page’s encoding', (t) => {
  const { links, base, charset } = read('<a href="/\xE9?q=\xE9">', { type: 'text/html; charset=iso-8859-1' });
  t.is(absoluteUrl(links[0]!.href, ORIGIN + PAGE, base, charset), `${ORIGIN}/%C3%A9?q=%E9`);
});

test('half of a Shift_JIS character is no escape in CSS', (t) => {
  const { links } = read('a{content:"\x95\x5C";background:url(a.png)}', { type: 'text/css;charset=sjis' });
  t.like(links, [{ href: 'a.png' }]);
});

test('an unwanted download stops as soon as its type is known', (t) => {
  const image = open({ type: 'text/html', wants: ['html'] });
  t.true(image.write(Buffer.from(PNG.slice(0, 3), 'latin1')));
  t.false(image.write(Buffer.from(PNG.slice(3), 'latin1')));
  t.like(image.end(), { family: 'image', unwanted: true, charset: undefined });
  t.false(open({ type: 'audio/mpeg', wants: ['html'] }).write(Buffer.alloc(1000)));
  t.true(open({ type: 'audio/mpeg', wants: ['audio'] }).write(Buffer.alloc(1000)));
  t.true(read('a,b', { type: 'text/csv', wants: ['html'] }).unwanted);
});

test('an error page is never unwanted, and gives its title but no links', (t) => {
  const response = { type: 'text/html;charset=utf-8', status: 404, wants: [], headers: ['Refresh', '0;url=/b'] };
  const reading = read('<title>Gone</title><meta http-equiv=refresh content="0;url=/c"><a href=/a>', response);
  t.like(reading, { type: 'text/html', charset: 'utf-8', title: 'Gone', refresh: undefined, unwanted: false });
  t.deepEqual(reading.links, []);
});

test('a Refresh header beats a meta refresh, keeps its bytes and ignores the base', (t) => {
  const meta = '<meta http-equiv=refresh content="1;url=meta">';
  const refreshOf = (body: string, value: string) =>
    read(body, { type: 'text/html', headers: ['Refresh', value] }).refresh;
  t.deepEqual(refreshOf(meta, '0; url=caf\xE9'), { delaySeconds: 0, href: 'caf%E9' });
  t.deepEqual(refreshOf(meta, 'soon'), { delaySeconds: 1, href: 'meta' });
  t.is(refreshOf('<base href=/shop/>', '0; url=a')?.href, `${ORIGIN}/d/a`);
});

test('a response may end at any point', (t) => {
  const nothing = { type: undefined, family: 'other', unwanted: false };
  t.like(new BodyReader(ORIGIN, () => false).end(), nothing);
  t.like(read('', { status: 204, wants: [] }), nothing);
  t.like(read('<a href=/a>a</a><a hr', { type: 'text/html' }).links, [{ href: '/a' }]);
});

const URLSET = '<urlset><url><loc>http://example.com/a</loc></url></urlset>';

for (const [title, body] of Object.entries({
  'a comment': `<!-- made by <a href="/plugin">a plugin</a>, not <html> -->\n${URLSET}`,
  'a long comment': FILLER + URLSET,
  'many blank lines': '\n'.repeat(600) + URLSET,
  'a byte order mark': `\xEF\xBB\xBF<?xml version="1.0"?><!-- c -->${URLSET}`,
  'a byte order mark of UTF-16': utf16(`\ufeff<!-- c -->${URLSET}`),
  'a doctype': `<!DOCTYPE urlset [<!ENTITY a "b">]>${URLSET}`,
  'a stylesheet': `<?xml version="1.0"?><?xml-stylesheet title="a > b" href="s.xsl"?><!-- c -->${URLSET}`,
  'a comment that ends just before the first bytes do': `<!--${' '.repeat(501)}-->${URLSET}`,
})) {
  test(`a sitemap that starts with ${title} is read under any label`, (t) => {
    for (const type of [undefined, 'text/html', 'application/xhtml+xml', 'application/json', 'text/css', 'image/png']) {
      for (const chunkBytes of [100, Infinity]) {
        const { listing, links } = read(body, { type }, chunkBytes);
        t.deepEqual([listing?.format, links.map(({ href }) => href)], ['urlset', [`${ORIGIN}/a`]], type);
      }
    }
  });
}

for (const [body, format, href] of [
  [`${ORIGIN}/a\n`, 'text', `${ORIGIN}/a`],
  ['<!-- c --><rdf:RDF><item><link>/a</link></item></rdf:RDF>', 'rss', '/a'],
  [`${ORIGIN}/ has moved to <a href=/b>`, undefined, '/b'],
  [`<!-- ${URLSET} --><a href=/b>`, undefined, '/b'],
  [`${FILLER}<html>${URLSET}<a href=/b>`, undefined, '/b'],
] as const) {
  test(`sent as HTML, ${JSON.stringify(body.slice(-45))} is ${format ?? 'a page'}`, (t) => {
    const { listing, links } = read(body, { type: 'text/html' });
    t.deepEqual([listing?.format, links.map((link) => link.href)], [format, [href]]);
  });
}

const many = (item: (at: number) => string) => Array.from({ length: 20_000 }, (_, at) => item(at)).join('');

for (const [type, body] of [
  ['text/html', Buffer.from(many((at) => `<a href="/${at}">é ${at}</a>`))],
  ['text/css', Buffer.from(many((at) => `a{background:url(/${at})}`))],
  ['application/gzip', gzipSync(`<urlset>${many((at) => `<url><loc>/${at}</loc></url>`)}</urlset>`)],
] as const) {
  test(`a large body of ${type} can be read later, in slices, with the same links`, (t) => {
    const reader = open({ type }, 'later');
    const lent = Buffer.from(body);
    reader.borrow(lent);
    lent.fill(0);
    let slices = 1;
    while (reader.readSlice()) slices++;
    t.true(slices > 5);
    const { links } = read(body.toString('latin1'), { type });
    t.is(links.length, 20_000);
    t.is(JSON.stringify(unpack(reader.end().links)), JSON.stringify(links));
  });
}

test('a large page with few links is read while it is lent', (t) => {
  const page = `<script>${'x'.repeat(500_000)}</script><a href=a>é</a>`;
  const reader = open({ type: 'text/html' }, 'later');
  const lent = Buffer.from(page);
  t.true(reader.borrow(lent));
  lent.fill(0);
  t.false(reader.hasUnread);
  const reading = reader.end();
  t.deepEqual(
    { ...reading, links: unpack(reading.links) },
    read(Buffer.from(page).toString('latin1'), { type: 'text/html' }),
  );
  t.is(reading.links.length, 1);
});
