import test from 'ava';
import iconv from 'iconv-lite';
import { readWithParse5 } from '../../../../src/content/html/parse5-reader.js';
import { LAZY_ATTRIBUTES } from '../../../../src/content/html/tags.js';
import type { Decode } from '../../../../src/text/charset-guess.js';
import { scanInTwo, scanWhole } from './pages.js';

const linksOf = (html: string) => scanWhole(html).scanned.links;

// Each case must be judged by the scanner itself, alike at every cut, and as parse5 does.
const check = test.macro((t, html: string, expected: string[]) => {
  const { scanned, readBy } = scanWhole(html);
  t.deepEqual(
    scanned.links.map(({ kind, href }) => `${kind} ${href}`),
    expected,
  );
  t.is(readBy, 'scanner');
  t.deepEqual(readWithParse5(html), scanned);
  for (let cut = 1; cut < Buffer.byteLength(html); cut++) t.deepEqual(scanInTwo(html, cut).scanned, scanned);
});

test('a srcset URL may hold commas', check, '<img srcset="/i/w_80,h_60/a.jpg 1x,/b.jpg 2x">', [
  'image /i/w_80,h_60/a.jpg',
  'image /b.jpg',
]);
test('srcset with odd separators', check, '<source srcset=",a,, b (x, y) 2x,data:a,b 3x,c">', [
  'image a',
  'image b',
  'image c',
]);
test('inline SVG', check, '<svg><use xlink:href="/s.svg#i"/><image href="/m.png"/><a xlink:href="/map"></a></svg>', [
  'image /s.svg#i',
  'image /m.png',
  'anchor /map',
]);
test('href wins over xlink:href', check, '<svg><script xlink:href=old href=new /><a href=b xlink:href=c>', [
  'script new',
  'anchor b',
]);
test('SVG has no raw text', check, '<svg><title>t</title><style><![CDATA[a{b:url(x)}]]></style><xmp><a href=y>', [
  'image x',
  'anchor y',
]);
test(
  'a diagram with HTML labels',
  check,
  '<svg><foreignObject><div><p>a<br>b</p></div></foreignObject><use href=u /></svg><use href=no>',
  ['image u'],
);
test('HTML ends an unclosed SVG', check, '<svg><g><p><iframe src=f><a href=no></iframe>', ['frame f']);
test(
  'media',
  check,
  '<video src=v poster=p><source src=s><track src=t></video><audio src=a></audio><object data=o></object><embed src=e>',
  ['media v', 'image p', 'media s', 'media t', 'media a', 'media o', 'media e'],
);
test(
  'lazy pictures and sources',
  check,
  `<img src=/blank.gif data-src=/quay.jpg data-srcset="/quay.jpg 1x, /i/2 2x"><img data-original=" /my quay.png ">
   <video data-poster=p.jpg><source data-src=v.mp4></video><iframe data-lazy-src=//a.test/embed></iframe>
   <noscript><img src=n.png></noscript><img src=same.png data-src=same.png>`,
  [
    ...['image /blank.gif', 'image /quay.jpg', 'image /i/2', 'image /my quay.png', 'image p.jpg', 'media v.mp4'],
    ...['frame //a.test/embed', 'image n.png', 'image same.png'],
  ],
);
test(
  'lazy backgrounds',
  check,
  `<div data-bg="url('a'), url(b)"><a href=x DATA-BG=/c>t</a><p data-bgset="d.jpg 1x [(min-width: 9px)] | e.jpg">
   <li data-src=f.webp?w=1>`,
  ['image a', 'image b', 'anchor x', 'image /c', 'image d.jpg', 'image e.jpg', 'image f.webp?w=1'],
);
test(
  'lazy attributes that hold no URL',
  check,
  `<img data-lazy=true data-src="/a_{width}x.jpg" data-original="Photo of me.jpg" data-image=17 data-echo="R0lG/AA==">
   <img data-src='["/a.jpg"]' data-srcset="{{ set }} 2x" data-lazy-src="data:image/png,a.png" data-img=blob:a/b.png>
   <div data-bg=#fff data-background="rgba(0,0,0,.5)" data-back=/ data-bg-image="url({{u}})" data-src=/share/page>
   <iframe data-src=about:blank></iframe><script data-src=/consent.js></script>`,
  [],
);
test('the skimmer passes over no lazy attribute', (t) => {
  for (const name of LAZY_ATTRIBUTES.keys()) t.like(linksOf(`<p><b ${name}=a.png><p>`), [{ href: 'a.png' }], name);
});
test('image inputs only', check, '<input type=IMAGE src=a><input src=no><image src=b>', ['image a', 'image b']);
test('areas and scripts', check, '<area href=a><script src=s></script><frame src=no>', ['anchor a', 'script s']);
test('CSS in a page', check, `<style>@import "a&amp;";</style><p STYLE="b:url(&quot;b&quot;)"><td style=c:url(c)>`, [
  'stylesheet a&amp;',
  'image b',
  'image c',
]);
test(
  'embeds of nothing',
  check,
  '<img src=""><img src=" DATA:,x"><iframe src=" "></iframe><svg><use href="#i"/></svg><a href="data:,"><a href="">',
  ['anchor '],
);
test('attribute syntax', check, `<A title='>' HREF = 'é' href=no><a/href=b/><b c="<a href=no>" ="><a href=c>">`, [
  'anchor é',
  'anchor b/',
  'anchor c',
]);
test('character references', check, '<a href="?a&amp;b&copy=1&#x41;&lt">', ['anchor ?a&b&copy=1A<']);
test('references of hundreds of digits', check, `<a href=&#${'0'.repeat(400)}65;&#x${'f'.repeat(400)};>`, [
  'anchor A\ufffd',
]);
test('NUL bytes', check, '\0<a href="a\0">\0</a><\0a href=no><a href=b>', ['anchor a\ufffd', 'anchor b']);
test('comments', check, '<!--><a href=a><!--!><a href=no>--!><a href=b><?<a href=no><![CDATA[><a href=c>]]>', [
  'anchor a',
  'anchor b',
  'anchor c',
]);
test('a script that writes a script', check, '<script><!--<script></script><a href=no>--></script><a href=a>', [
  'anchor a',
]);
test('raw text', check, '<textarea></textareas><a href=no></TEXTAREA ><a href=a><plaintext></plaintext><a href=no>', [
  'anchor a',
]);
test('a select drops links', check, '<select><option><a href=no></select><a href=a>', ['anchor a']);
test(
  'a template is inert unless it is a shadow root',
  check,
  '<template><template></template><a href=no></template><template shadowrootmode=open><a href=a></template>',
  ['anchor a'],
);
test('a tag cut off by the end of the page', check, '<a href=a><a href="no"', ['anchor a']);

for (const [attributes, kind] of [
  ['rel="alternate stylesheet"', 'stylesheet'],
  ['rel="Shortcut Icon"', 'image'],
  ['rel=apple-touch-icon', 'image'],
  ['rel=preload as=font', 'font'],
  ['rel=preload as=style', 'stylesheet'],
  ['rel=preload as=fetch', 'media'],
  ['rel=modulepreload', 'script'],
  ['rel=prefetch', 'link'],
  ['rel=manifest', 'media'],
  ['rel=canonical', 'canonical'],
  ['rel=alternate type=application/rss+xml', 'alternate'],
  ['rel=next', 'link'],
  ['rel=preconnect', undefined],
  ['rel=dns-prefetch', undefined],
])
  test(`<link ${attributes}>`, check, `<link ${attributes} href=x>`, kind ? [`${kind} x`] : []);

test('a link has its rel and hreflang', (t) => {
  t.deepEqual(linksOf('<link rel=alternate hreflang=de-AT href=d><a href=a rel=" NoFollow\n ugc ">A</a>'), [
    { href: 'd', kind: 'alternate', text: '', rel: 'alternate', hreflang: 'de-AT' },
    { href: 'a', kind: 'anchor', text: 'A', rel: 'nofollow ugc' },
  ]);
});

for (const [title, html, text] of [
  ['collapses white space', '<a href=x>\n a <b> b</b>c &lt; \r\n</a>d', 'a bc <'],
  ['keeps blocks apart', '<a href=x><h2>a</h2>b<br>c</a>', 'a b c'],
  ['is the alt of a lone image', '<a href=x> <img alt=" a  b "> </a>', 'a b'],
  ['wins over alt', '<a href=x><img alt=a>b</a>', 'b'],
  ['leaves out code', '<a href=x>a<script>b</script><style>c</style>d</a>', 'ad'],
  ['ends at the next anchor', '<a href=x>a<a name=y>b', 'a'],
  ['ends with its cell', '<table><td><a href=x>a<table><td>b</table>c<td>d', 'a b c'],
  ['is cut between characters', `<a href=x>a${'😀'.repeat(300)}`, `a${'😀'.repeat(99)}`],
] as const)
  test(`anchor text ${title}`, (t) => t.is(linksOf(html)[0]?.text, text));

test('the first base with an href wins', (t) => {
  const { base, links } = scanWhole('<base target=x><base href="/shop/"><base href="/no/"><a href="item">').scanned;
  t.is(new URL(links[0]!.href, new URL(base!, 'http://example.com/d/p.html')).pathname, '/shop/item');
});

test('noscript content counts, but its refresh is only a link', (t) => {
  const { links, refresh } = scanWhole(
    '<body><noscript><a href="/plain">x</a><meta http-equiv="refresh" content="0;url=/nojs"></noscript><a href="/b">',
  ).scanned;
  t.deepEqual(
    links.map(({ kind, href }) => `${kind} ${href}`),
    ['anchor /plain', 'refresh /nojs', 'anchor /b'],
  );
  t.is(refresh, undefined);
});

test('the first valid refresh is the page’s own', (t) => {
  const meta = (content: string) => `<meta http-equiv=Refresh content="${content}">`;
  const { links, refresh } = scanWhole(`<noscript></noscript>${meta('x')}${meta('2;a')}${meta('0;b')}`).scanned;
  t.deepEqual(refresh, { delaySeconds: 2, href: 'a' });
  t.deepEqual(links, [{ href: 'b', kind: 'refresh', text: '', rel: '' }]);
});

test('the title is the first outside SVG', (t) => {
  t.is(
    scanWhole('<svg><title>no</title></svg><title> a\n&amp; <b> </title><title>no</title>').scanned.title,
    'a & <b>',
  );
  t.is(scanWhole(`<title>${'x'.repeat(900)}`).scanned.title, 'x'.repeat(500));
});

test('meta robots for all crawlers and for shoal are kept', (t) => {
  const html = '<meta name=ROBOTS content=NoIndex><meta name=googlebot content=none><meta content=nofollow name=shoal>';
  t.deepEqual(scanWhole(html).scanned.metaRobots, [
    { name: 'robots', content: 'NoIndex' },
    { name: 'shoal', content: 'nofollow' },
  ]);
});

test('strings are decoded in the page’s charset', (t) => {
  const decode: Decode = (bytes, start, end) => iconv.decode(bytes.subarray(start, end), 'shift_jis');
  const page = iconv.encode('<title>表</title><style>a{b:url(表.png)}</style><a href=ソ>能</a>', 'shift_jis');
  const { title, links } = scanWhole(page, decode).scanned;
  t.deepEqual([title, ...links.map(({ href, text }) => href + text)], ['表', '表.png', 'ソ能']);
});

for (const [title, html, hrefs] of [
  ['a frameset', '<frameset><frame src=a><img src=no></frameset>', ['a']],
  ['a frameset after text', 'text<frameset><frame src=no><img src=a>', ['a']],
  ['an SVG closed from outside', '<section><svg></section><xmp><a href=no></xmp><a href=a>', ['a']],
  ['an SVG that stays open', '<svg></section><xmp><a href=a>', ['a']],
  [
    'an SVG element named template',
    '<template><svg><template></template><a href=no></svg></template><a href=a>',
    ['a'],
  ],
  ['a cell in a select outside any table', '<select><td><a href=no></select><a href=a>', ['a']],
] as const)
  test(`parse5 reads ${title}`, (t) => {
    const { scanned, readBy } = scanWhole(html);
    t.deepEqual([readBy, ...scanned.links.map(({ href }) => href)], ['parse5', ...hrefs]);
  });
