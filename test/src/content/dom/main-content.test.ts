import test from 'ava';
import { articleScore } from '../../../../bench/article-pages.js';
import { readText } from '../../../../src/content/dom/facts.js';
import { conformancePath, conformanceTest } from '../../../support/conformance.js';

const textOf = (html: string) => readText(Buffer.from(html), { url: 'http://a.test/' }).text;
const LINE = 'The ferry leaves the quay at dawn, and the crew checks every line before the tide turns.';
const PROSE = `<p>${LINE}</p>`.repeat(6);
const ARTICLE = '<meta property=og:type content=article>';
const ld = (type: string) => `<script type="application/ld+json">{"@graph":[{"@type":"${type}"}]}</script>`;
const many = (count: number, item: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => item(at)).join('');
const COMMENTS = `<div id=comments><h2>LOSE 9 replies</h2><ol>${many(9, () => `<li><article><p>LOSE ${LINE}</article>`)}</ol>
  <div id=respond><h3>LOSE Leave a reply</h3><form><label>LOSE Name</label></form></div></div>`;
const post = (text: string) => `<article class="post tag-social"><div class=entry-content>${text}</div></article>`;

// Every KEEP must be in the text, and no LOSE.
for (const [title, html] of Object.entries({
  'a short post with long comments': `<main><h1>KEEP</h1>${post('<p>KEEP it short.</p>')}${COMMENTS}</main>`,
  'a post with code, a table and links': `<main>${post(`<div>${PROSE}</div><h2 id=comments>KEEP</h2>
    <pre><span class=comment>KEEP</span></pre><table><tr><td class=date>KEEP<td>KEEP</table>
    <ul><li><a href=/a>KEEP</a></ul>`)}${COMMENTS}</main>`,
  'a news story': `${ARTICLE}<h1>KEEP</h1><div class=byline>LOSE</div><div class=a><p>KEEP ${LINE}</p><div>Advertisement</div>
    <figure><img src=a><figcaption>LOSE</figcaption></figure><p>Read more: <a href=/b>LOSE</a></p>${PROSE}
    <div class=social-embed><blockquote>KEEP</blockquote></div><div class=newsletterBox><p>LOSE ${LINE}</div>
    <h2>KEEP</h2><ul><li><a href=/c>KEEP</a></ul></div><div class=b><p>LOSE ${LINE}</div>`,
  'a story in two parts': `${ARTICLE}<div class=part>${PROSE}</div><div class=ad>LOSE</div><div class=part><p>KEEP ${LINE}</div>`,
  'a thread of one long post and two short': `<article>KEEP${PROSE}</article><article>KEEP</article><article>KEEP</article>`,
  'a thread that is shared as an article': `${ARTICLE}<ol><li class=row><div class=postbody>KEEP${PROSE}</div>
    <li class="row odd"><div class=postbody>KEEP</div></ol>`,
  'a thread of comments': `${ARTICLE}${ld('DiscussionForumPosting')}${post(PROSE)}<div class=comment>KEEP</div>`,
  "a blog's front page": `${ARTICLE}<main>${post(`KEEP${PROSE}`)}${post('KEEP')}</main>`,
  'a listing with an introduction': `${ARTICLE}<main><div>${PROSE}</div>
    <ul>${many(90, (at) => `<li><a href=/${at}>KEEP this fine brass lamp</a> 20 euros`)}</ul></main>`,
  'a product': `${ARTICLE}${ld('Product')}<main><p>KEEP 9 euros<form><button>KEEP</button></form>${post(PROSE)}</main>`,
  "a restaurant's menu": `<main>${PROSE}<div class=menu><p>KEEP soup, nine euros, served with bread.</p></div>
    <div class=menu><a href=/>LOSE</a></div></main>`,
  buttons: `<main>${PROSE}<h2><button class=toggle>KEEP?</button></h2><div>KEEP.</div><button>KEEP to basket</button>
    <button class=copy-code>LOSE</button></main>`,
  'a title in a header': `<div id=header><h1>KEEP(1)</h1><h2>KEEP</h2><div><p>KEEP - a tool</div></div>
    <div id=content>${PROSE}</div><div id=footer>LOSE</div>`,
})) {
  test(`the main content of ${title}`, (t) => {
    t.deepEqual(textOf(html).match(/KEEP|LOSE|Advertisement/g), html.match(/KEEP/g));
  });
}

conformanceTest('the public articles keep their score', async (t) => {
  const { f1, recall } = await articleScore(conformancePath('articles'));
  t.true(f1 >= 0.96 && recall >= 0.97, `F1 ${f1}, recall ${recall}`);
});
