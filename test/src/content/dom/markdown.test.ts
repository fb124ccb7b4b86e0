import test from 'ava';
import { readFacts } from '../../../../src/content/dom/facts.js';
import { linkTargets } from '../../../../src/content/dom/markdown.js';
import { pageSections, pageText } from '../../../../src/content/dom/page-text.js';
import { chosenContent, compileSelector, findAll } from '../../../../src/content/dom/selector.js';
import { blockText, lineText } from '../../../../src/content/dom/text.js';
import { parsePage } from '../../../../src/content/dom/tree.js';
import { markdownOf } from '../../../support/markdown.js';
import { saidByMarkdown } from '../../../support/said.js';

const page = { url: 'http://a.test/' };
const treeOf = (html: string) => parsePage(Buffer.from(html), page);
const contentOf = (html: string) => chosenContent(treeOf(`<main>${html}</main>`));
const fenced = (code: string, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;
const TABS = `**a.js**\n\n${fenced('one')}\n\n**a.ts**\n\n${fenced('two')}`;
const POWER = '<msup><mi>b</mi><mn>2</mn></msup>';

for (const [title, html, markdown, text = markdown] of [
  [
    "mkdocs-material's tabs",
    `<div class="tabbed-set"><input type=radio><input type=radio><div class="tabbed-labels"><label>a.js</label><label>a.ts</label></div>
    <div class="tabbed-content"><div class="tabbed-block"><pre>one</pre></div><div class="tabbed-block"><pre>two</pre></div></div></div>`,
    TABS,
    'a.js\none\na.ts\ntwo',
  ],
  [
    "VitePress's code groups",
    `<div class="tabs"><input type=radio><label>a.js</label><input type=radio><label>a.ts</label></div>
    <div class="blocks"><div class="active"><pre>one</pre></div><div><pre>two</pre></div></div>`,
    TABS,
    'a.js\none\na.ts\ntwo',
  ],
  [
    'tabs known by their roles',
    `<div><ul class="nav nav-tabs" role=tablist><li><button role=tab aria-controls=j>a.js</button><li><button role=tab aria-controls=t>a.ts</button></ul></div>
    <div id=j role=tabpanel><pre>one</pre></div><div id=t role=tabpanel hidden><pre>two</pre></div>`,
    TABS,
    'a.js\none\na.ts\ntwo',
  ],
  [
    'a closed accordion',
    '<h2 aria-expanded=false>Cafe?</h2><div hidden>Yes.</div><p hidden>No.',
    '## Cafe?\n\nYes.',
    'Cafe?\nYes.',
  ],
  [
    'a table of one column',
    '<table><tr><th>Name<tr><td><p>a<p>b</table>',
    '| Name |\n| --- |\n| a<br>b |',
    'Name\na\nb',
  ],
  ['an image with no address to give', '<img src="data:," alt=Map>Here', 'Map Here', 'Here'],
  ['a list whose first item says nothing', '<ul><li>a<ol><li><hr><li>b</ol></ul>', '- a\n  1. b', 'a\nb'],
  ['a notice to the browser', '<p>Open daily.</p><noscript>Please turn on JavaScript.</noscript>', 'Open daily.'],
  [
    'exponents',
    '10<sup>4</sup> litres of H<sub>2</sub>O, 2<sup>n+1</sup>, 1<sup>st</sup>',
    '10<sup>4</sup> litres of H<sub>2</sub>O, 2<sup>n+1</sup>, 1<sup>st</sup>',
    '10^4 litres of H2O, 2^(n+1), 1st',
  ],
  [
    'a footnote',
    'In 1990<sup><a href="#n">1</a></sup><p>Or so.<a class="footnote-backref" href="#r">↩</a>',
    'In 1990<sup>[1](http://a.test/#n)</sup>\n\nOr so.',
    'In 1990[1]\nOr so.',
  ],
  [
    'MathML',
    `<math><mi>x</mi><mo>=</mo><mfrac><msqrt>${POWER}<mo>−</mo><mn>4</mn></msqrt><mrow><mn>2</mn><mi>a</mi></mrow></mfrac></math>`,
    '$x=\\frac{\\sqrt{b^2-4}}{2a}$',
  ],
  [
    'KaTeX',
    `<span class="katex"><span class="katex-mathml"><math display=block><semantics>${POWER}<annotation encoding="application/x-tex">b^{2}</annotation></semantics></math></span><span class="katex-html">b2</span></span>`,
    '$$b^{2}$$',
  ],
  [
    'MathJax 3',
    `So <mjx-container><svg></svg><mjx-assistive-mml><math>${POWER}</math></mjx-assistive-mml></mjx-container>.`,
    'So $b^2$.',
  ],
  [
    'MathJax 2',
    'So <span class="MathJax_Preview">b2</span><span class="MathJax">b2</span><script type="math/tex">b^2</script>.',
    'So $b^2$.',
  ],
  [
    'TeX',
    'Let \\(f\\), $\\alpha_1$ and <span class="math">\\(ab\\)</span> be \\[ a_1 * [b] \\]',
    'Let \\(f\\), $\\alpha_1$ and \\(ab\\) be \\[ a_1 * [b] \\]',
  ],
  [
    'prose about brackets',
    'Use \\( and \\) for $5 * $6',
    'Use \\\\( and \\\\) for $5 \\* $6',
    'Use \\( and \\) for $5 * $6',
  ],
  [
    'line numbers in the code',
    '<pre><span class="linenos">1</span>cd boat\n<span class="linenos">2</span>  ls</pre>',
    fenced('cd boat\n  ls'),
    'cd boat\n  ls',
  ],
  [
    'a gutter cell',
    '<div class="language-sh"><table><tr><th colspan=2>go.sh<tr><td class="linenos"><pre>1</pre><td><div><pre>ls</pre></div></table></div>',
    `go.sh\n\n${fenced('ls', 'sh')}`,
    'go.sh\nls',
  ],
  [
    'a gutter without a name',
    '<table><tr><td><pre>1\n2</pre><td><pre>cd\nls</pre></table>',
    fenced('cd\nls'),
    'cd\nls',
  ],
  [
    'a table of lines',
    '<table><tr><td class="blob-num">1<td>if a:<tr><td class="blob-num">2<td>  b()</table>',
    fenced('if a:\n  b()'),
    'if a:\n  b()',
  ],
  [
    'a language label',
    '<div class="language-js"><button class="copy">Copy</button><span class="lang">js</span><pre>go()</pre><div class="line-numbers-wrapper"><span>1</span></div></div>',
    fenced('go()', 'js'),
    'go()',
  ],
  [
    'a task list',
    '<ul><li><input type=checkbox checked> Caulk<li><p><label><input type=checkbox></label> Paint</ul>',
    '- [x] Caulk\n- [ ] Paint',
    '[x] Caulk\n[ ] Paint',
  ],
  [
    'an admonition',
    '<div class="admonition"><p class="admonition-title">Note</p><p>Mind.</div>',
    '> **Note**\n>\n> Mind.',
    'Note\nMind.',
  ],
  ['emphasis that stars cannot mark', '<b>Note:</b>this <i>a</i>', '<strong>Note:</strong>this *a*', 'Note:this a'],
] as const) {
  test(`the Markdown and text of ${title}`, (t) => {
    const content = contentOf(html);
    t.is(markdownOf(content, page.url), markdown);
    t.is(blockText(content.roots, content.skip), text);
  });
}

test('markup in a formula stays text', (t) => {
  const tex = '\\(x &lt;img src=x> [a](javascript:b) `\\)';
  const { tags } = saidByMarkdown(markdownOf(contentOf(`${tex} <code>&lt;hr></code>`), page.url));
  t.deepEqual(tags, ['html', 'head', 'body', 'p', 'code']);
});

const STREAMED = `<main><!--$?--><template id="B:0"></template><p class=wait>Loading…</p><!--/$--><p>End</p></main>
  <div hidden id="S:0"><p>Article</p><template id="P:1"></template></div><div hidden id="S:1"><p>More</p></div>
  <script>$RS("S:1","P:1");$RC("B:0","S:0")</script>`;

test("what React streams takes its fallback's place", (t) => {
  t.is(readFacts(Buffer.from(STREAMED), page).text, 'Article\nMore\nEnd');
  const bare =
    '<main><template id="B:0"></template>Loading…</main><div hidden id="S:0">Article</div><script>$RC("B:0","S:0")</script>';
  t.is(readFacts(Buffer.from(bare), page).text, 'Article');
});

test('selectors match a streamed page as it was written', (t) => {
  const selected = (css: string) => pageText(Buffer.from(STREAMED), page, { select: compileSelector(css) });
  t.is(selected('main > .wait'), 'Loading…');
  t.is(selected('main'), 'Article\nMore\nEnd');
  const tree = treeOf(STREAMED);
  chosenContent(tree);
  t.deepEqual(findAll(compileSelector('div[hidden] > p'), [tree], 1).map(lineText), ['Article']);
});

test('sections have the headings above them, and the nearest name of their place', (t) => {
  const html = `<main>Lead<section id=a><h1>A</h1><h2 id=b>B</h2><a href=x>see</a><a name=c></a><h3>C</h3>
    <h2><span id=i></span>D<a href="#d">¶</a></h2><p id=p>Text<h2>E</h2></section></main>`;
  t.deepEqual(pageSections(Buffer.from(html), page, {}, { links: false }).sections, [
    { fragment: '', headings: [], markdown: 'Lead' },
    { fragment: 'a', headings: ['A'], markdown: '# A' },
    { fragment: 'b', headings: ['A', 'B'], markdown: '## B\n\nsee' },
    { fragment: 'c', headings: ['A', 'B', 'C'], markdown: '### C' },
    { fragment: 'd', headings: ['A', 'D'], markdown: '## D\n\nText' },
    { fragment: '', headings: ['A', 'E'], markdown: '## E' },
  ]);
});

test('links give their targets, or their words alone', (t) => {
  const content = contentOf(
    '<p>See <a href=/f.pdf>the <b>fares</b></a>, <a href="javascript:x">go</a> <img src=i alt=map><a href="#t">¶</a>',
  );
  t.deepEqual(linkTargets(content, page.url), ['http://a.test/f.pdf']);
  t.is(markdownOf(content, page.url, { links: false }), 'See the **fares**, go map');
});

test('selectors that count siblings match the right ones', (t) => {
  const tree = treeOf('<div><p>a</p> <b>b</b><p>c</p><p>d</p></div>');
  const found = (css: string) =>
    findAll(compileSelector(`div > ${css}`), [tree])
      .map((element) => lineText(element))
      .join('');
  const selectors = [
    ':nth-child(even)',
    ':nth-last-child(2)',
    'p:nth-of-type(2)',
    ':nth-last-of-type(1)',
    'b + p',
    'b ~ p',
    ':not(:nth-child(1))',
  ];
  t.deepEqual(selectors.map(found), ['bd', 'c', 'c', 'bd', 'c', 'cd', 'bcd']);
  t.throws(() => compileSelector('p:nth-child(x)'), { code: 'BAD_SELECTOR' });
});

for (const css of ['tr:nth-child(even)', 'tr:nth-last-of-type(odd)', 'tr:nth-child(odd) + tr']) {
  test(`${css} looks at each row a few times only`, (t) => {
    const tree = treeOf(`<table>${'<tr><td>a'.repeat(1000)}`);
    let looks = 0;
    for (const body of findAll(compileSelector('tbody'), [tree])) {
      body.childNodes = new Proxy(body.childNodes, { get: (rows, key) => ++looks && Reflect.get(rows, key) });
    }
    t.is(findAll(compileSelector(css), [tree]).length, 500);
    t.true(looks < 20_000, `${looks} looks`);
  });
}

for (const [title, html, maxChars] of [
  ['wide spans', `<table><tr>${'<td>a'.repeat(64)}${'<tr><td colspan=63>a<td>b'.repeat(1000)}`, 50_000],
  ['a long class that is left open', `<p><b class="${'a'.repeat(1_000_000)}">${'b<p>'.repeat(1000)}`, 1000],
  ['deep quotes', `${'<blockquote>'.repeat(200)}<pre>${'a\n'.repeat(1000)}`, 30_000],
  ['a long address around many blocks', `<a href="/${'a'.repeat(1_000_000)}">${'<p>b</p>'.repeat(1000)}`, 17_000_000],
  [
    'slots that hold themselves',
    '<template id="B:0"></template><div hidden id="S:0">a<template id="B:0"></template></div>',
    10,
  ],
] as const) {
  test(`the Markdown of ${title} is bounded`, (t) => t.true(markdownOf(contentOf(html), page.url).length < maxChars));
}
