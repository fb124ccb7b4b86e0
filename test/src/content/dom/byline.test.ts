import test from 'ava';
import { bylineOf } from '../../../../src/content/dom/byline.js';
import { pageMarkdown } from '../../../../src/content/dom/page-text.js';
import { parsePage } from '../../../../src/content/dom/tree.js';

const ld = (json: string) => `<script type="application/ld+json">${json}</script>`;
const MAY = '2026-05-01T00:00:00.000Z';
const JUNE = '2026-06-02T08:30:00.000Z';
const META = `<meta name=author content="A. Writer"><meta property=article:published_time content=2026-05-01>
  <meta property=article:modified_time content="2026-06-02T10:30:00+0200">`;

for (const [title, html, expected] of [
  ['meta tags', META, ['A. Writer', MAY, JUNE]],
  [
    'JSON-LD, before meta tags',
    META +
      ld(`{"@graph":[{"author":[{"@id":"#a"},"Two"],"datePublished":"2026-06-02 08:30"},{"@id":"#a","name":"One"}]}`),
    ['One, Two', JUNE, JUNE],
  ],
  [
    'microdata',
    '<p itemprop=author itemscope><b itemprop=name>One</b>, editor</p><i itemprop=datePublished>May 1, 2026</i>',
    ['One', MAY, undefined],
  ],
  [
    'what it shows, but for comments',
    `<p class=byline>By One</p><time class=updated datetime=${JUNE}></time><time datetime=2026-05-01></time>
    <div id=comments> <time datetime=2026-07-07></time></div>`,
    ['One', MAY, JUNE],
  ],
  ['a listing', '<a rel=author>One</a><time datetime=2026-05-01></time><time datetime=2026-05-02></time>', []],
  [
    'nonsense',
    `${ld('{')}${ld('[null,{"author":{"name":7},"datePublished":"0001-01-01","dateModified":"2026-13-40"}]')}
    <meta property=article:author content=https://a.test/me><meta name=date content="page 7">`,
    [],
  ],
] as const) {
  test(`the author and dates of a page with ${title}`, (t) => {
    const [author, publishedAt, modifiedAt] = [...expected];
    t.deepEqual(bylineOf(parsePage(Buffer.from(html), {})), { author, publishedAt, modifiedAt });
  });
}

test('front matter has the author and dates', (t) => {
  const markdown = pageMarkdown(Buffer.from(`${META}Text`), { url: 'http://a.test/' }, 0, {});
  t.true(markdown?.includes(`author: "A. Writer"\npublishedAt: "${MAY}"\nmodifiedAt: "${JUNE}"\n`));
});
