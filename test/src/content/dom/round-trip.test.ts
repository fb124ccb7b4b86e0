// An independent parser must read in the Markdown what a reader reads on the page.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { chosenContent } from '../../../../src/content/dom/selector.js';
import { parsePage } from '../../../../src/content/dom/tree.js';
import { isDecoration, neverText } from '../../../../src/content/dom/unseen.js';
import { conformancePath, conformanceTest } from '../../../support/conformance.js';
import { markdownOf } from '../../../support/markdown.js';
import { seededRandom } from '../../../support/random.js';
import { type Said, saidBy, saidByMarkdown, textSaid } from '../../../support/said.js';

const BASE = 'http://a.test/';
// Without it, a sample of the real pages is read.
const IS_WHOLE = process.env.EVERY_PAGE !== undefined;

const WORDS = [
  ...`a word 日本 é 😀 7 1. 2) * ** _ __ a_b ~ ~~ \` \`\` \\ \\| | # ## > - + = --- : ! [ ] ]: ( ) " . € [x] [^1] &amp; &amp;lt; &lt;
  &lt;b> &lt;!-- $5 http://b.test/~a_ www.b.test https://b.test/x a@b.test <br>`.split(/\s+/),
  ...Array(12).fill(' '),
  ...Array(8).fill('ab'),
];

function randomPage(seed: number): string {
  const { below, pick } = seededRandom(seed);
  const some = (make: () => string): string => Array.from({ length: 1 + below(3) }, make).join('');
  const words = () => some(() => pick(WORDS));
  const inline = (depth: number, inLink = false): string =>
    some(() => {
      const tag =
        depth === 0 ? '' : pick(['', '', 'b', 'i', 'b', 'i', 'del', 'sup', 'span', 'code', inLink ? '' : 'a']);
      if (tag === 'a') return `<a href="${BASE}${pick(['x', 'y?a&amp;copy;', 'z_*'])}">${inline(depth - 1, true)}</a>`;
      return tag === '' ? words() : `<${tag}>${tag === 'code' ? words() : inline(depth - 1, inLink)}</${tag}>`;
    });
  const blocks = (depth: number): string =>
    some(() => {
      const tag = pick(['p', 'p', 'h2', 'pre', 'table', 'hr', ...(depth > 0 ? ['ul', 'ol', 'blockquote'] : [])]);
      if (tag === 'hr') return '<hr>';
      if (tag === 'ul' || tag === 'ol') return `<${tag}>${some(() => `<li>${blocks(depth - 1)}</li>`)}</${tag}>`;
      if (tag === 'table') return `<table>${some(() => `<tr><td>${inline(1)}<td>${inline(2)}`)}</table>`;
      return `<${tag}>${tag === 'blockquote' ? blocks(depth - 1) : tag === 'pre' ? words() : inline(3)}</${tag}>`;
    });
  return blocks(2);
}

/** Each character with what it is marked as. A link that the parser makes of a bare address is not the page's. */
function characters({ pieces }: Said): string[] {
  return pieces.flatMap(({ text, marks, href }) => {
    const style = [...new Set(marks)].sort().join() + (href?.startsWith(BASE) ? href : '');
    return [...text.replace(/\s/g, '')].map((char) => `${char} ${style}`);
  });
}

test('Markdown gives back the words, emphasis, code and links of random pages', (t) => {
  for (let seed = 1; seed <= (IS_WHOLE ? 2000 : 150); seed++) {
    const html = randomPage(seed);
    const markdown = markdownOf({ roots: [parsePage(Buffer.from(html), {})], skip: neverText }, BASE);
    const page = saidBy([parsePage(Buffer.from(html.replace(/<pre>(.*?)<\/pre>/g, '<pre><code>$1</code></pre>')), {})]);
    const back = saidByMarkdown(markdown);
    const [got, wanted] = [back, page].map((said) => [textSaid(said), said.headings, said.code, characters(said)]);
    if (JSON.stringify(got) !== JSON.stringify(wanted)) t.deepEqual(got, wanted, `seed ${seed}\n${html}\n${markdown}`);
  }
  t.pass();
});

function partsOf(said: Said, base: string): Record<string, string[]> {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const lettersOf = (keep: (marks: readonly string[]) => boolean) =>
    said.pieces.flatMap(({ text, marks }) => (keep(marks) ? [...wordsOf(text).join('')] : []));
  const links = said.pieces.flatMap(({ text, href, marks }) => {
    const url = href !== undefined && text.trim() && !marks.includes('pre') ? URL.parse(href, base)?.href : undefined;
    return url?.startsWith('http') ? unescape(url) : [];
  });
  return {
    headings: said.headings,
    code: said.code,
    cells: said.cells,
    words: wordsOf(textSaid(said)),
    emphasis: lettersOf(
      (marks) => marks.some((mark) => /em|strong/.test(mark)) && !marks.some((mark) => /code|pre/.test(mark)),
    ),
    spans: lettersOf((marks) => marks.includes('code')),
    links: [...new Set(links)],
  };
}

function holdAgainstPages(t: ExecutionContext, files: readonly string[]): void {
  const totals = new Map<string, { all: number; kept: number }>();
  const step = IS_WHOLE ? 1 : Math.ceil(files.length / 8);
  for (const file of files.filter((_, at) => at % step === 0)) {
    const body = file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file);
    if (!IS_WHOLE && body.length > 200_000) continue;
    const content = chosenContent(parsePage(body, {}));
    const said = saidByMarkdown(markdownOf(content, BASE));
    const back = partsOf(said, BASE);
    const letters = back.words?.join('') ?? '';
    const page = partsOf(
      saidBy(content.roots, (element) => content.skip(element) || isDecoration(element)),
      BASE,
    );
    for (const [kind, parts] of Object.entries(page)) {
      const left = new Map<string, number>();
      for (const part of back[kind] ?? []) left.set(part, (left.get(part) ?? 0) + 1);
      const lost = parts.filter((part) => (left.set(part, (left.get(part) ?? 0) - 1).get(part) as number) < 0);
      // A table that lays a page out has no cells in Markdown, and a cell has no blocks. Their words must be there, in order.
      const gone = /headings|code|cells/.test(kind) ? lost.filter((part) => !letters.includes(part)) : lost;
      for (const [name, { length }] of [
        [kind, gone],
        ...(gone === lost ? [] : [[`${kind}, as such`, lost] as const]),
      ] as const) {
        const { all = 0, kept = 0 } = totals.get(name) ?? {};
        totals.set(name, { all: all + parts.length, kept: kept + parts.length - length });
      }
    }
  }
  for (const [kind, { all, kept }] of totals) {
    if (IS_WHOLE) t.log(`${kind}: ${kept} of ${all}`);
    if (!kind.endsWith('as such')) t.true(kept >= 0.99 * all, `${kind}: ${kept} of ${all}`);
  }
}

const pagesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.html(?:\.gz)?$/.test(name))
    .sort()
    .map((name) => `${folder}/${name}`);

for (const manual of ['postgresql-doc-15/html', 'sqlite3', 'python3.11/html']) {
  const folder = `/usr/share/doc/${manual}`;
  (existsSync(`${folder}/index.html`) ? test : test.skip)(`Markdown gives back the pages of ${folder}`, (t) =>
    holdAgainstPages(t, pagesIn(folder)),
  );
}

conformanceTest('Markdown gives back the articles', (t) =>
  holdAgainstPages(t, pagesIn(conformancePath('articles/html'))),
);
