import test from 'ava';
import iconv from 'iconv-lite';
import { nameOf } from '../../../../cluster/answers/mirror/file-name.js';
import { type Markup, rewriteHtml } from '../../../../cluster/answers/mirror/html.js';
import { changeText } from '../../../../cluster/answers/mirror/text-file.js';

const relink = (href: string) => (href.startsWith('/') ? `.${href}` : href);

// biome-ignore format: a line for each case
const PAGES: [title: string, page: string, expected: string | undefined, markup?: Markup][] = [
  ['quotes and case', `<A\r\n HREF = '/a' id=b>é</A><img src=/b alt=c>`, `<A\r\n HREF="./a" id=b>é</A><img src="./b" alt=c>`],
  ['no space between attributes', '<a href="/a"class="b">', '<a href="./a"class="b">'],
  ['an astral character before', '😀<a title=😀 href="/a">', '😀<a title=😀 href="./a">'],
  ['references', '<a href="/a?b&amp;c=&quot;">', '<a href="./a?b&amp;c=&quot;">'],
  ['text that looks like tags', '<!-- <a href=/a> --><script>"<a href=/a>"</script><textarea><a href=/a></textarea>', undefined],
  ['noscript and template', '<noscript><img src=/a></noscript><template><img src=/a>', '<noscript><img src="./a"></noscript><template><img src="./a">'],
  ['srcset', '<img srcset="/a,b 1x,/a 2x, data:,a 3x">', '<img srcset="./a,b 1x,./a 2x, data:,a 3x">'],
  ['a style attribute', `<p style="content:'é';background:url(/a)">`, '<p style="content:&apos;&#xe9;&apos;;background:url(./a)">'],
  ['a style element', `<style>\r\n@import '/a';\r\n/* url(/b) */\r\np{b:URL( /c\\) )}\r\n</style>`, `<style>\r\n@import './a';\r\n/* url(/b) */\r\np{b:url(./c\\29 )}\r\n</style>`],
  ['a refresh', `<meta http-equiv=Refresh content="9;URL='/a'">`, '<meta http-equiv=Refresh content="9; url=./a">'],
  ['lazy attributes', '<img data-src=/a data-lazy-srcset="/b 2x" data-original-title=/c>', '<img data-src="./a" data-lazy-srcset="./b 2x" data-original-title=/c>'],
  ['lazy sets for several screens', '<p data-bgset="/a [(max-width: 6px)] | /b 1x, /c 2x">', '<p data-bgset="./a [(max-width: 6px)] | ./b 1x, ./c 2x">'],
  ['a lazy image-set', `<p data-bg="image-set('/a' 1x)">`, '<p data-bg="image-set(&apos;./a&apos; 1x)">'],
  ['inline SVG', '<svg><title/><use xlink:href="/a#b"/></svg>', '<svg><title/><use xlink:href="./a#b"/></svg>'],
  ['a check of a file on the web', '<script src="https://a.test/" integrity=x crossorigin></script>', undefined],
  ['XHTML', '<script src="/a"/><a href="/b"/>', '<script src="./a"/><a href="./b"/>', 'xhtml'],
  ['a DOM', '<script src=/a></script><script type="application/ld+json">1</script><script>b', '<script type="application/ld+json">1</script>', 'dom'],
];
for (const [title, page, expected = page, markup = 'html'] of PAGES)
  test(`rewrites ${title}`, (t) =>
    t.is(
      rewriteHtml(page, markup, () => relink),
      expected,
    ));

test('a lazy loader can still fill in its templates', (t) => {
  const toWeb = (href: string) => new URL(href, 'https://a.test/').href;
  t.is(
    rewriteHtml('<img data-src="//b.test/a_{width}.jpg" data-srcset="{{ set }}">', 'html', () => toWeb),
    '<img data-src="https://b.test/a_{width}.jpg" data-srcset="{{ set }}">',
  );
});

// biome-ignore format: a line for each case
for (const [path, type, expected] of [
  ['/', 'text/html', 'index.html'],
  ['/list.php?page=2&q=a/b', 'text/html', 'list.php@page=2&q=a_b.html'],
  ['/Site.CSS?v=1', 'text/css', 'Site@v=1.CSS'],
  ['/logo', 'image/svg+xml', 'logo.svg'],
  ['/source.html', 'text/plain', 'source.html.txt'],
  ['/tool.py', 'text/x-python', 'tool.py'],
  ['/Aux/com1.tar.gz', 'application/gzip', '_Aux/_com1.tar.gz'],
  ['/a./b%20/.git//c.', 'application/octet-stream', 'a_/b_/_git/_/c_'],
  ['/..%2F..%5Cx%00%3A/%FF', 'text/html', '_._.._x__/_FF.html'],
  ['/cafe%CC%81', 'text/html', 'café.html'],
  [`/${'魚'.repeat(200)}`, 'text/html', `${'魚'.repeat(26)}.html`],
] as const)
  test(`names ${path.slice(0, 30)}`, (t) => {
    const { folders, stem, ending } = nameOf(`https://a.test${path}`, type);
    t.is([...folders, stem + ending].join('/'), `a.test/${expected}`);
  });

test('a deep path gets few folders', (t) => {
  t.true(nameOf(`https://a.test${'/folder'.repeat(500)}/a`, 'text/html').folders.join('/').length < 110);
});

// biome-ignore format: a line for each case
for (const [title, type, charset, text, expected, expectedCharset = charset] of [
  ['that declares its charset', 'text/html', 'shift_jis', '<meta charset=sjis>表', '<meta charset=sjis>表'],
  ['whose header named a legacy charset', 'text/html', 'koi8-r', '<!doctype html><head>я', '<!doctype html><head><meta charset="koi8-r">я'],
  ['whose header overruled it', 'text/html', 'utf-8', '<meta charset=latin1>é', '\ufeff<meta charset=latin1>é'],
  ['in UTF-16', 'text/html', 'utf-16le', '<p>a', '\ufeff<p>a', 'utf-8'],
  ['of CSS', 'text/css', 'koi8-r', '/*я*/', '\ufeff/*я*/', 'utf-8'],
] as const)
  test(`a text ${title} reads rightly`, (t) => {
    const changed = changeText(iconv.encode(text, charset), type, charset, (same) => same);
    t.deepEqual(changed, iconv.encode(expected, expectedCharset));
  });
