import test from 'ava';
import iconv from 'iconv-lite';
import { TextReader } from '../../../../src/content/body/text-reader.js';
import { CssScanner } from '../../../../src/content/css/scanner.js';
import { unpack } from '../../../../src/content/links/link.js';
import { MAX_LINKS_PER_PAGE } from '../../../../src/content/links/scanned.js';
import type { Decode } from '../../../../src/text/charset-guess.js';

const utf8: Decode = (bytes, start, end) => bytes.toString('utf8', start, end);

function scan(css: string | Buffer, chunkBytes = Infinity) {
  const bytes = Buffer.from(css);
  const scanner = new CssScanner(utf8);
  for (let at = 0; at < bytes.length; at += chunkBytes) scanner.write(bytes.subarray(at, at + chunkBytes));
  return scanner.end();
}

for (const [title, css, expected] of [
  [
    'would fool a regular expression',
    `@import "t.css";a{background:url()}b{background:URL( 'x(1).png' )}/* url(no.png) */`,
    ['stylesheet t.css', 'image x(1).png'],
  ],
  [
    'imports in every form',
    `\ufeff@import url(a);@IMPORT/**/url( "b" ) print;<!--@import'c' supports(d:url(no));e{f:url(é)}`,
    ['stylesheet a', 'stylesheet b', 'stylesheet c', 'image é'],
  ],
  [
    'has fonts only in @font-face',
    `@media all{@font-face{src:local("no"),url(a) format("woff"),url("b")}c{d:url(e)}}`,
    ['font a', 'font b', 'image e'],
  ],
  [
    'has URLs as strings in image-set',
    `a{b:image-set("a" type("image/png") 1x,url(b) 2x,"c");content:"no";d:-webkit-image-set('d' 1x)}`,
    ['image a', 'image b', 'image c', 'image d'],
  ],
  ['has escapes', String.raw`a{b:\75 rl(a\)\20 b\0)}c{d:url("e\"f")}`, ['image a) b\ufffd', 'image e"f']],
  ['joins the lines of a string', 'a{b:url("c\\\r\nd")}', ['image cd']],
  ['hides URLs in strings', `a{content:"\\"url(no)/*";b:url(a/*b*/)}`, ['image a/*b*/']],
  ['has other functions that end in url', 'a{b:myurl(no) -url(no) 1url(no) #url(no) url (no)}', []],
  ['recovers from bad URLs', String.raw`a{b:url(n o);c:url(n"o\)url(no);d:url( a )}`, ['image a']],
  ['recovers from a bad string', 'a{b:url("no\n);c:url(a)}', ['image a']],
  ['has preludes whose URLs are not fetched', '@namespace url(no);@supports (a:url(no)){b{c:url(a)}}', ['image a']],
  ['refers to itself and embeds data', 'a{fill:url(#g);b:url(data:,x);c:url(s.svg#g)}', ['image s.svg#g']],
  ['ends inside a URL', 'a{b:url(a', ['image a']],
  ['ends inside a string', '@import "a\\', ['stylesheet a']],
  ['ends inside a comment', 'a{b:url(a)}/* url(no)', ['image a']],
  ['holds NUL bytes', '\0a{b:url(a\0)}', ['image a\ufffd']],
] as const)
  test(`a stylesheet that ${title}`, (t) => {
    for (const chunkBytes of [Infinity, 1]) {
      const found = unpack(scan(css, chunkBytes).links).map(({ kind, href }) => `${kind} ${href}`);
      t.deepEqual(found, [...expected]);
    }
  });

test('the second byte of a Shift_JIS character is no backslash', (t) => {
  const reader = new TextReader('text/css', 'css', 'shift_jis');
  reader.write(iconv.encode('a{content:"表";b:url(能)}', 'shift_jis'));
  t.deepEqual(reader.end().scanned?.links, [{ href: '能', kind: 'image', text: '', rel: '' }]);
});

test('links past the limit are counted', (t) => {
  const { links, linksDropped } = scan('url(a)'.repeat(MAX_LINKS_PER_PAGE + 2));
  t.deepEqual([links.length, linksDropped], [MAX_LINKS_PER_PAGE, 2]);
});
