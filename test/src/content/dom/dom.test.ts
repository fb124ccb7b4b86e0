import test from 'ava';
import { parse, serialize } from 'parse5';
import { readFacts } from '../../../../src/content/dom/facts.js';
import { pageMarkdown } from '../../../../src/content/dom/page-text.js';
import { parsePage } from '../../../../src/content/dom/tree.js';

const page = { url: 'http://a.test/d/p' };
const factsOf = (html: string) => readFacts(Buffer.from(html), page);
const markdownOf = (html: string) => pageMarkdown(Buffer.from(html), page, 0, {})?.split('\n---\n\n')[1]?.trimEnd();
const PROSE = 'Some words of the page itself. '.repeat(8).trim();
const LINKS = '<a href="/1">One</a> | <a href="/2">Two</a> | <a href="/3">Three</a>';

test('a reference of hundreds of digits is read', (t) => {
  t.is(factsOf(`<p>&#${'0'.repeat(400)}65;`).text, 'A');
});

test('an image needs no alt where it is labelled, decoration or a counting pixel', (t) => {
  const excused = ['alt=""', 'aria-label=x', 'role=presentation', 'aria-hidden=true', 'width=1 height=1'];
  const images = [...excused, 'src=a.png', 'src=b.png width=1'].map((attributes) => `<img ${attributes}>`);
  t.like(factsOf(images.join('')), { imagesWithoutAlt: 2, imageWithoutAlt: 'a.png' });
});

test('the first faulty JSON-LD is named', (t) => {
  const faultOf = (...sources: string[]) =>
    factsOf(sources.map((source) => `<script type="application/ld+json">${source}</script>`).join('')).jsonLdFault;
  t.is(faultOf('{"@context":"https://schema.org"}', '[{"@context":{}}]', '[]', ' '), '');
  t.regex(faultOf('{"@context":"x",}', '{}'), /^is not JSON/);
  t.is(faultOf('null'), 'is not an object');
});

test('facts come from the head and the body', (t) => {
  const html = `<html lang=de><title> A\n b </title><base href="/x/"><meta name=Description content="Said">
    <link rel=canonical href=c><link rel=alternate hreflang=en href=e><style>a{}</style><script>é()</script>
    <script type="application/ld+json">{}</script><h1 id=top>Head<a href="#top">¶</a></h1><a name=old></a>日本 a b c`;
  t.deepEqual(factsOf(html), {
    title: 'A b',
    description: 'Said',
    h1: 'Head',
    lang: 'de',
    canonical: 'http://a.test/x/c',
    hreflang: [{ lang: 'en', url: 'http://a.test/x/e' }],
    text: 'Head\n日本 a b c',
    words: 6,
    ids: ['top', 'old'],
    inlineScriptBytes: 4,
    inlineStyleBytes: 3,
    headingLevels: '1',
    h1Count: 1,
    imagesWithoutAlt: 0,
    imageWithoutAlt: '',
    jsonLdFault: 'has no @context',
    shareImages: [],
    needsScript: false,
  });
  t.true(
    factsOf('<body><noscript>You need to enable JavaScript to run this app.</noscript><script src=a></script>')
      .needsScript,
  );
});

for (const [title, html] of [
  ['<main>', `<p>Before<main><nav>${LINKS}</nav>${PROSE}</main>After`],
  ['landmarks', `<header>Site</header><p>${PROSE}</p><aside>Ad</aside><footer>Legal</footer>`],
  [
    'class names',
    `<a href=/><img class=logo src=l></a><div class="top-menu">Home</div><p>${PROSE}</p><div id="footer">Legal</div>`,
  ],
  ['bare menus', `<div>${LINKS}</div><p>${PROSE}</p><p>${LINKS}</p>`],
  ['a misleading name', `<div class="with-sidebar"><div class="sidebar">Ad</div>${PROSE}</div>`],
  ['great depth', `${'<div>'.repeat(20_000)}<script>x</script>${PROSE}`],
] as const) {
  test(`the main text is found in a page with ${title}`, (t) => {
    t.is(factsOf(html).text, PROSE);
    t.is(markdownOf(html), PROSE);
  });
}

for (const [html, markdown] of [
  [
    '<h2>T</h2>a <b>b </b><a href="q(1)">c</a><br><img src=/i alt=x>',
    '## T\n\na **b** [c](http://a.test/d/q%281%29)\\\n![x](http://a.test/i)',
  ],
  ['<pre><code class="language-js">a\n  ```</code></pre>', '````js\na\n  ```\n````'],
  ['<ol start=3><li>a<ul><li>b</ul><li>c</ol>', '3. a\n   - b\n4. c'],
  [
    '<table><tr><th>a<th>b<tr><td rowspan=2>c|d<td><p>e<p>f<tr><td>g</table>',
    '| a | b |\n| --- | --- |\n| c\\|d | e<br>f |\n|  | g |',
  ],
  ['<p># &lt;script> *a* snake_case<p>1. <a href="javascript:x">b</a>', '\\# \\<script> \\*a\\* snake_case\n\n1\\. b'],
  ['<a href=/c><h3>Card</h3><p>More</p></a>', '### [Card](http://a.test/c)\n\n[More](http://a.test/c)'],
  ['Hi!<a href=/c>there</a>', 'Hi\\![there](http://a.test/c)'],
] as const) {
  test(`Markdown of ${html}`, (t) => t.is(markdownOf(html), markdown));
}

test("the tree is parse5's own for every mix of awkward pieces", (t) => {
  const pieces = [
    '<p class="a">',
    '</p>',
    '<a href="x&amp;y" href="z">',
    '<b id="1" id="2">',
    '<br/>',
    '<svg>',
    '<a b="',
    '<table>',
    '<pre>',
    '<script>',
    '</script>',
    '<dIv>',
    'a b\r',
    '\n',
    '\0',
    '😀 &lt',
    '">',
    '<',
  ];
  const pages = pieces.flatMap((a) => pieces.flatMap((b) => pieces.map((c) => `${a}${b}${c}x`)));
  const differs = (html: string) =>
    serialize(parsePage(Buffer.from(html), {})) !== serialize(parse(html, { scriptingEnabled: false }));
  t.deepEqual(pages.filter(differs), []);
});
