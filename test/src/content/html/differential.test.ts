// The scanner against parse5, in two ways.
//
// 1. Against the parse5 reader, whole results must be equal. There are no exceptions.
// 2. That reader shares the scanner's collector, so both are also held against a plain walk of parse5's tree.
//    The walk is compared as a set, since the tree builder copies misnested anchors and moves what is misplaced in a
//    table, while the scanner reports each tag once, in source order. The walk leaves out these pages:
//    - with a frameset, which removes the body before it from the tree; the scanner still reports that body's links;
//    - with a declarative shadow root, which browsers show and parse5 takes for a plain template;
//    - with an object or a cell in a template, whose misnesting can make the tree builder copy an inert anchor out;
//    - with a template after a table's start: parse5 lets the table's tags close the template, and the standard does not;
//    - with a character reference of hundreds of digits, on which parse5 throws.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { type DefaultTreeAdapterTypes, html as htmlNames, parse } from 'parse5';
import { readWithParse5 } from '../../../../src/content/html/parse5-reader.js';
import { LAZY_ATTRIBUTES } from '../../../../src/content/html/tags.js';
import type { Scanned } from '../../../../src/content/links/scanned.js';
import { decodeFor } from '../../../../src/text/charset.js';
import { conformanceJson, conformancePath, conformanceTest } from '../../../support/conformance.js';
import { seededRandom } from '../../../support/random.js';
import { scanInChunks, scanWhole } from './pages.js';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SOUPS = Number(process.env.FUZZ_ROUNDS ?? 5000);
/** The seed picks one in so many of the manuals' pages, which are much alike. */
const MANUAL_STRIDE = process.env.FUZZ_ROUNDS ? 1 : 8;

const NOT_WALKED = /<frameset|shadowrootmode|<table.*<template|<template.*<(?:object|td|th|caption)|&#x?[\da-f]{200}/is;

function anchorsInTree(html: string): Set<string> {
  const hrefs = new Set<string>();
  const visit = (node: DefaultTreeAdapterTypes.Node) => {
    if ('tagName' in node) {
      const isHtml = node.namespaceURI === htmlNames.NS.HTML;
      const isAnchor =
        node.tagName === 'a' ? node.namespaceURI !== htmlNames.NS.MATHML : isHtml && node.tagName === 'area';
      const candidates = node.attrs.filter(({ name }) => name === 'href');
      const href = candidates.find(({ prefix }) => !prefix) ?? candidates[0];
      if (isAnchor && href && !href.value.startsWith('data:')) hrefs.add(href.value);
    }
    if ('childNodes' in node) node.childNodes.forEach(visit);
  };
  visit(parse(html, { scriptingEnabled: false }));
  return hrefs;
}

const anchorsOf = ({ links }: Scanned) =>
  new Set(links.filter(({ kind }) => kind === 'anchor').map(({ href }) => href));

/** Holds pages against parse5, whole and in random chunks, and counts those that the scanner judged by itself. */
function comparer(t: ExecutionContext, maxChunkBytes: number) {
  const random = seededRandom(SEED);
  const counts = { pages: 0, byScanner: 0, links: 0 };
  const compare = (page: string | Buffer, { walksTree = true, label = '' } = {}) => {
    const html = Buffer.from(page).toString();
    const same = (actual: unknown, expected: unknown) =>
      JSON.stringify(actual) === JSON.stringify(expected) ||
      t.deepEqual(actual, expected, `seed ${SEED}: ${label || JSON.stringify(html)}`);
    const { scanned, readBy } = scanWhole(page);
    same(scanned, readWithParse5(html));
    same(
      scanInChunks(page, () => 1 + random.below(maxChunkBytes)),
      { scanned, readBy },
    );
    if (walksTree && !NOT_WALKED.test(html)) same([...anchorsOf(scanned)].sort(), [...anchorsInTree(html)].sort());
    counts.pages++;
    counts.links += scanned.links.length;
    if (readBy === 'scanner') counts.byScanner++;
  };
  /** Agreement means little where parse5 was only compared with itself. */
  const expectShare = (share: number) => {
    t.log(`${counts.pages} pages, ${counts.links} links, ${counts.pages - counts.byScanner} handed to parse5`);
    t.true(counts.links > 0 && counts.byScanner >= share * counts.pages);
  };
  return { compare, expectShare };
}

// It reads differently as HTML, as SVG and as raw text.
const PROBE = '<a href=p>t</a><image src=h href=s><xmp><a href=x></xmp>';

conformanceTest('agrees with parse5 on the tree-construction inputs, with a probe after each tag', (t) => {
  const { compare, expectShare } = comparer(t, 8);
  for (const { html } of conformanceJson('tokenizer/inputs.json') as { html: string }[]) {
    const cuts = new Set([0, html.length, ...[...html.matchAll(/>/g)].map(({ index }) => index + 1)]);
    for (const cut of cuts) compare(html.slice(0, cut) + PROBE + html.slice(cut));
  }
  expectShare(0.7);
});

conformanceTest('agrees with parse5 on the html5lib tokenizer inputs, in each setting', (t) => {
  const { compare, expectShare } = comparer(t, 4);
  const undoEscapes = (text: string) =>
    text.replace(/\\u([\dA-F]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  for (const file of readdirSync(conformancePath('tokenizer/html5lib')).filter((name) => name.endsWith('.test'))) {
    const { tests, xmlViolationTests } = conformanceJson(`tokenizer/html5lib/${file}`);
    for (const { input, doubleEscaped, lastStartTag } of tests ?? xmlViolationTests) {
      const text = doubleEscaped ? undoEscapes(input) : input;
      const openings = ['', '<a href=o>', '<a href="', '<title>', '<script>', '<svg><a href=o><![CDATA['];
      if (lastStartTag) openings.push(`<${lastStartTag}>`);
      for (const opening of openings) compare(`${opening}${text}<a href=p>"></title></script><a href=q>${text}`);
    }
  }
  expectShare(0.95);
});

const SOUP_TAGS =
  `a a a area b base body br button caption col colgroup desc div font foreignObject form frame g head html
  iframe image img input li link math meta mi annotation-xml mglyph nobr noembed noframes noscript object option p
  script select span style svg svg table td template textarea title tr use xmp`.split(/\s+/);
const SOUP_ATTRIBUTES =
  `href=# href="#" href='#' HREF=#&amp; xlink:href=# src=# srcset="#,#" style="a:url(#)" alt=é rel=icon
  color=red type=image encoding=text/html shadowrootmode=open http-equiv=refresh content=0;# name=robots
  data-src=#.png DATA-BG=/# data-srcset=/#,/# data-lazy-src=/# data-poster="/#" data-id=/#
  id=">" id=a="b = " ' / a= \t \n \0`.split(/ +|\n {2}/);
const SOUP_TEXT = [
  ...['<!--', '-->', '--!>', '<![CDATA[', ']]>', '<!', '<?', '</', '<', '>', '-', '"', "'", '=', '</>', '<frameset>'],
  ...[' ', '\r\n', '\0', 'word', 'é😀', '&amp;', '&not', '&#', 'url(u)', '@import "i";', '/*', '\\'],
];

test('agrees with parse5 on random tag soup', (t) => {
  const { compare, expectShare } = comparer(t, 12);
  const { below, pick } = seededRandom(SEED);
  let serial = 0;
  const attribute = () => pick([' ', ' ', ' ', '', '\n']) + pick(SOUP_ATTRIBUTES).replaceAll('#', () => `u${serial++}`);
  for (let round = 0; round < SOUPS; round++) {
    // With few names in a soup, its end tags often match its start tags.
    const names = Array.from({ length: 2 + below(6) }, () => pick(SOUP_TAGS));
    const opening = pick(['', '', '', '', '<svg>', '<table>', '<svg><foreignObject>', '<math><mi>']);
    const makers = [
      () => `<${pick(names)}>`,
      () => `<${pick(names)} ${Array.from({ length: below(4) }, attribute).join('')}${pick(['>', '>', '/>'])}`,
      () => `</${pick(names)}>`,
      () => pick(SOUP_TEXT),
      () => pick([`<a href=u${serial++}>`, `<${pick(names).toUpperCase()}>`, `<image src=h href=s />`]),
    ];
    compare(opening + Array.from({ length: 1 + below(24) }, () => pick(makers)()).join(''));
  }
  expectShare(0.5);
});

const PLAIN_TAGS = `a a a a a A b code li blockquote blockquotes path rect text svg template noscript select td img img
  a-b title desc script script link link meta input style h1 h\x11 an-element-with-a-long-name`.split(/\s+/);
const PLAIN_ATTRIBUTES = [
  ...[
    'href="#"',
    "href='#'",
    'HREF="#"',
    'href="#&amp;é"',
    'href=""',
    'href=#',
    'data-href="#"',
    'rel="next"',
    'id=a/',
  ],
  ...['hreflang="de"', 'class="a>b"', 'style="a:rgb(0)"', 'style="a:rgb(0) URL(#)"', 'style="a:ur&#108;(#)"', 'id=a'],
  ...['style="a:image-set(\'#\')"', 'style="a:ur\\6c(#)"', 'style="@import \'#\'"', 'href="data:,#"'],
  ...['href="#"', 'href="#?a=1&b=2&#038;c&copy=3&copy"', 'href="##f"', 'href=#&a', 'href', 'src', 'src="#"', 'SRC=#'],
  ...['src="#"', 'src="data:,"', 'srcset="# 2x"', 'alt="a  &quot;b\\ "', 'alt=" "', 'alt=é', 'alt', 'type=image'],
  ...['rel="nofollow noopener"', 'rel="a  b"', 'rel=" a"', 'rel=Next', 'rel', 'relx=a', 'src\0=#', 'name=robots'],
  ...[
    'name="&#115;hoal" content=none',
    'name=a',
    'rel=stylesheet href=#',
    'rel="stylesheet icon"',
    'rel=preconnect href=#',
    'rel=dns-prefetch',
    'http-equiv=refresh content=0;#',
  ],
  ...[...LAZY_ATTRIBUTES.keys()].filter((_, index) => index % 8 === 0).map((name) => `${name}="#.png"`),
];
const PLAIN_TEXT = [
  ...['', '', 'one', 'two words', ' ', 'a  b', '\n', 'é', '&am', 'p;', '>', '<', 'long '.repeat(30), 'x'.repeat(200)],
  ...['"\\', '&nbsp;', '&#8217;', '&#xE9;', '&#x80;', '&#32;', '&#34;', '&#;', '&#x1f600;', '&#65', '& ', '\0'],
  ...['<!-- <a href=c> -->', '<!-->', '<!--->', '<!--!>', '<!-- --!>', '<!--', '-->', '</script ', '</scripts>'],
  ...['<img src=i alt="an image">', '<img src="#i">', '<link rel=stylesheet href="#s">', 'a{b:c}d{e:url(f)}g{h:i}'],
];

test('agrees with parse5 on markup that is plainly written, or nearly so', (t) => {
  const { compare, expectShare } = comparer(t, 60);
  const { below, pick } = seededRandom(SEED);
  let serial = 0;
  const several = (most: number, make: () => string) => Array.from({ length: below(most + 1) }, make).join('');
  const attribute = () => pick([' ', ' ', '\n ', '']) + pick(PLAIN_ATTRIBUTES).replaceAll('#', () => `u${serial++}`);
  const element = (depth: number): string => {
    const name = pick(PLAIN_TAGS);
    const content = several(3, () => (depth > 0 && below(2) ? element(depth - 1) : pick(PLAIN_TEXT)));
    return `<${name}${several(3, attribute)}${pick(['>', '>', '>', ' >', '/>'])}${content}${below(8) ? `</${name}>` : ''}`;
  };
  for (let round = 0; round < SOUPS / 4; round++) compare(pick(['', '', '<svg>']) + several(4, () => element(2)));
  expectShare(0.5);
});

// A character for each byte, some of which are no UTF-8.
const LINK_TEXT = [
  ...['word', 'word', ' ', ' ', '\n', '\xc3\xa9', '\xc3', '\xa9', '\\', '#', '?a=1&b=2', '&amp;', '&#038;', '&#x2019;'],
  ...['&nbsp;', '&quot;', '& ', 'sixteen-letters-', 'data:'],
];

for (const charset of ['utf-8', 'windows-1252']) {
  test(`agrees with parse5 on the links that the skimmer takes, in ${charset}`, (t) => {
    const { below, pick } = seededRandom(SEED);
    const decode = decodeFor(charset);
    const several = (most: number, make: () => string) => Array.from({ length: below(most + 1) }, make).join('');
    const text = () => several(3, () => pick(LINK_TEXT));
    const href = () => pick(['/a', '/a', '/b', '']) + several(1, text);
    const inner = [
      text,
      text,
      () => `<img src="${href()}" alt="${text()}">`,
      () => `<img alt='${text()}"' data-src=/lazy.png>`,
      () => `<link rel=stylesheet href="${href()}">`,
      () => `<svg><g>${text()}</g><use href=s /></svg>`,
      () => pick(['<div>', '</div>', '<b>', '<br>', '<!-- c -->', '<noscript>', '<i style=a:url(u)>', '<td>']),
    ];
    const content = () => several(4, () => pick(inner)());
    const anchor = () => `<a href="${href()}"${pick(['', '', ' rel=nofollow', ' rel="a b"'])}>${content()}</a>`;
    const script = () => `<script src="${href()}">${content()}</script>`;
    for (let round = 0; round < SOUPS / 5; round++) {
      const page = Buffer.from(
        several(8, () => pick([anchor, anchor, anchor, content, script])()),
        'latin1',
      );
      const expected = JSON.stringify(readWithParse5(decode(page, 0, page.length)));
      for (const nextSize of [() => Infinity, () => 1 + below(200)]) {
        const actual = JSON.stringify(scanInChunks(page, nextSize, decode).scanned);
        if (actual !== expected) t.is(actual, expected, `seed ${SEED}: ${JSON.stringify(page.toString('latin1'))}`);
      }
    }
    t.pass();
  });
}

conformanceTest('agrees with parse5 on news and blog pages', (t) => {
  const { compare, expectShare } = comparer(t, 32_768);
  for (const [index, name] of readdirSync(conformancePath('articles/html')).entries()) {
    const page = gunzipSync(readFileSync(conformancePath(`articles/html/${name}`)));
    compare(page, { walksTree: (index + SEED) % 4 === 0, label: name });
  }
  expectShare(0.99);
});

for (const folder of ['postgresql-doc-15/html', 'sqlite3', 'python3.11/html']) {
  const root = join('/usr/share/doc', folder);
  const title = `agrees with parse5 on the pages of ${root}`;
  if (!existsSync(join(root, 'index.html'))) {
    test.skip(`${title} (needs Debian's postgresql-doc-15, sqlite3-doc and python3.11-doc)`, () => {});
    continue;
  }
  test(title, (t) => {
    const { compare, expectShare } = comparer(t, 4096);
    const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.html'));
    const picked = names.filter((_, index) => (index + SEED) % MANUAL_STRIDE === 0);
    // Building trees is slow, so the walk has one page in four.
    for (const [index, name] of picked.entries()) {
      compare(readFileSync(join(root, name)), { walksTree: index % 4 === 0, label: name });
    }
    expectShare(0.99);
  });
}
