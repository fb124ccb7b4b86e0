// Pages that have broken other crawlers. Each case is served under a folder of its own, which `~` stands for.
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { bytes, wire } from '../support/raw-server.js';

type Case = {
  title: string;
  /** The whole response to `~/`. */
  sent: Buffer;
  /** Every other path that must be asked for in the folder, as it is spelled on the wire. */
  leadsTo: string[];
  /** What `pages --json` must say of `~/`. */
  record?: object;
};

const LINK = '<a href="ok">ok</a>';
const HTML = 'Content-Type: text/html';
const page = (body: string | Buffer, head = HTML, status = '200 OK') =>
  bytes(wire(`HTTP/1.1 ${status}⏎${head}⏎Connection: close⏎Content-Length: ${body.length}⏎⏎`), body);
const coded = (coding: string, body: Buffer) => page(body, `${HTML}⏎Content-Encoding: ${coding}`);
const css = (text: string) => page(text, 'Content-Type: text/css');
const moved = (head: string) => page('', head, '302 Found');
const row = (title: string, sent: Buffer, leadsTo = ['ok'], record?: object): Case => ({
  title,
  sent,
  leadsTo,
  record,
});
const titled = (title: string, sent: Buffer, text: string) => row(title, sent, [], { title: text });

// biome-ignore format: a case on each line
export const WELL_FORMED: Case[] = [
  row('the first, relative base', page('<base href="shop/"><base href="no/"><a href="item">'), ['shop/item']),
  row('a base after its links', page('<base target=_top><a href="item"></a><BASE HREF=" shop/x ">'), ['shop/item']),
  row('an unparsable base', page(`<base href="http://[x">${LINK}`)),
  row('a base in a comment or a template', page(`<!-- <base href="a/"> --><template><base href="b/"></template>${LINK}`)),
  row('commas in srcset', page('<img srcset="w_80,h_60/a.jpg 1x,b.jpg 2x">'), ['w_80,h_60/a.jpg', 'b.jpg']),
  row('a loose srcset', page('<picture><source srcset="\n a.jpg,\tb.jpg 2x ,, data:image/gif;base64,R0 3x,"></picture><link rel=preload as=image imagesrcset="c,d.jpg 9w">'), ['a.jpg', 'b.jpg', 'c,d.jpg']),
  row('CSS', css(`@import "t.css";a{background:url()}b{background:URL( 'x(1).png' )}/* url(no.png) */`), ['t.css', 'x(1).png']),
  row('CSS escapes and sets', css(`@IMPORT url(t.css) print;a{content:"url(no.png)";b:u\\72l(a\\).png);c:image-set("s.png" 1x)}d{e:url(end.png`), ['t.css', 'a).png', 's.png', 'end.png']),
  row('CSS in a page', page('<style><!-- a{b:url(s.png)} --></style><p style="b:url(&quot;t.png&quot;)">'), ['s.png', 't.png']),
  row('inline SVG', page('<svg><use xlink:href="s.svg#i"/><image href="m.png" xlink:href="no.png"/><a xlink:href="map"></a></svg>'), ['s.svg', 'm.png', 'map']),
  row('a page title beside an SVG one', page(`<svg><title>icon</title><style/></svg><title>Page</title>${LINK}`), ['ok'], { title: 'Page' }),
  row('noscript', page('<body><noscript><a href="plain">x</a><meta http-equiv="refresh" content="0;url=nojs"></noscript><a href="b">'), ['plain', 'nojs', 'b'], { outcome: 'FETCHED' }),
  row('frames and areas', page('<frameset><frame src="f"><noframes></noframes></frameset>'), ['f']),
  row('links in text that is not markup', page(`<script>"<a href='no'>"</script><textarea><a href="no"></textarea><!-->${LINK}`)),
  row('an unparsable link', page(`<a href="http://[your-server]/">a</a><a href="100%">b</a><a href="%zz%e9">c</a><a href="http://a b/"></a><a href="//:99999"></a>${LINK}`), ['100%', '%zz%e9', 'ok']),
  row('blanks and backslashes in links', page('<a href=" a\n\tb ">x</a><a href="c\\d e">y</a><a href=f&amp;g?h&copy=1>z</a>'), ['ab', 'c/d%20e', 'f&g?h&copy=1']),
  row('URLs that normalising would change', page('<a href="i.php?/topic/7/&z=1&a"></a><a href="a%2Fb/50%25"></a><a href="a//b;c?x=[1]|+%20"></a><a href="e?"></a>'), ['i.php?/topic/7/&z=1&a', 'a%2Fb/50%25', 'a//b;c?x=[1]|+%20', 'e?']),
  row('a Location in UTF-8', moved('Location: caf\xC3\xA9?\xC3\xA0'), ['caf%C3%A9?%C3%A0']),
  row('a Location in Latin-1', moved('Location: caf\xE9'), ['caf%E9']),
  row('a Location with a space, sent twice', moved('location: a b#c⏎Location: a b#c'), ['a%20b']),
  row('a Refresh header', page('', `${HTML}⏎Refresh: 0; URL='ok'`)),
  row('raw deflate', coded('deflate', deflateRawSync(LINK))),
  row('zlib deflate', coded('Deflate', deflateSync(LINK))),
  row('gzip without its trailer', coded('gzip', gzipSync(LINK).subarray(0, -8))),
  row('gzip with bytes after it', coded('x-gzip', bytes(gzipSync(LINK), '<!-- cached -->'))),
  row('an empty gzip body', coded('gzip', bytes()), [], { outcome: 'FETCHED' }),
  row('two codings', coded('gzip, br', brotliCompressSync(gzipSync(LINK)))),
  row('a coding that is none', coded('UTF-8', bytes(LINK))),
  row('no Content-Type', page(`\n <!doctype html>${LINK}`, 'X: y')),
  titled('a bad charset label', page('<meta charset="windows-1251"><title>\xC4\xE0</title>', `${HTML}; charset=none`), 'Да'),
  titled('a quoted charset label', page('<title>\xE4\xC1</title>', `${HTML};CHARSET="KOI8-R";`), 'Да'),
  titled('a BOM against the header', page('\xEF\xBB\xBF<title>\xC3\xA9</title>', `${HTML}; charset=latin1`), 'é'),
  titled('UTF-16 claimed by a meta', page('<meta charset=utf-16><title>\xC3\xA9</title>'), 'é'),
  titled('a late meta', page(`<head><!--${' '.repeat(3000)}--><meta charset=windows-1251><title>\xC4\xE0</title>`), 'Да'),
  row('a page in UTF-16', page(Buffer.from(`\uFEFF${LINK}`, 'utf16le'))),
  row('a link on a Latin-1 page', page('<a href="\xE9?q=\xE9"></a><a href="b?&#1044;">', `${HTML}; charset=iso-8859-1`), ['%C3%A9?q=%E9', 'b?%26%231044%3B']),
  row('a link on a Shift_JIS page', page('<a href="\x95\x5C?q=\x93\xFA">', `${HTML}; charset=sjis`), ['%E8%A1%A8?q=%93%FA']),
  row('40 kB of headers', page(LINK, `${'X-Preload: </n.js>; rel=modulepreload⏎'.repeat(1100)}${HTML}`)),
  row('a length that is too large', wire(`HTTP/1.1 200 OK⏎${HTML}⏎Content-Length: 900⏎⏎${LINK}`), ['ok'], { truncated: true }),
  row('a length that is too large, on a redirect', wire('HTTP/1.1 302 Found⏎Location: ok⏎Content-Length: 900⏎⏎x')),
  row('chunks', wire(`HTTP/1.1 200 OK⏎${HTML}⏎Connection: close⏎Transfer-Encoding: chunked⏎⏎13⏎${LINK}⏎0⏎⏎`)),
];

// biome-ignore format: a case on each line
export const MALFORMED: Case[] = [
  row('a line that is no header', page(LINK, `PHP Notice: oops⏎Set-Cookie: a=\x01⏎${HTML}`)),
  row('bare LFs', bytes(`HTTP/1.1 200 OK\n${HTML}\nContent-Length: 19\n\n${LINK}`)),
  row('a padded chunk size', wire(`HTTP/1.1 200 OK⏎${HTML}⏎Transfer-Encoding: chunked⏎⏎13  ⏎${LINK}⏎0⏎⏎`)),
  row('a transfer coding that is none', wire(`HTTP/1.1 200 OK⏎${HTML}⏎Transfer-Encoding: identity⏎Content-Length: 19⏎⏎${LINK}`)),
  row('chunking claimed by HTTP/1.0', wire(`HTTP/1.0 200 OK⏎${HTML}⏎Transfer-Encoding: chunked⏎⏎${LINK}`)),
  row('lines that end in two CRs', bytes(`HTTP/1.1 200 OK\r\r\n${HTML}\r\r\n\r\n${LINK}`)),
  row('a status joined to its reason', wire(`HTTP/1.1 200OK⏎${HTML}⏎⏎${LINK}`)),
  row('a redirect that closes before its empty line', wire('HTTP/1.0 302 Found⏎Location: ok⏎')),
  row('an HTTP/1 response that calls itself HTTP/2', wire(`HTTP/2 200⏎${HTML}⏎⏎${LINK}`)),
];
