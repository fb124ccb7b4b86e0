// What a piece of HTML says, read without shoal's block model, to hold Markdown against the page it came from.
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { parse } from 'parse5';
import { attributeOf, type Element, type Node, walk } from '../../src/content/dom/tree.js';

const MARKS: Record<string, string> = {
  b: 'strong',
  strong: 'strong',
  i: 'em',
  em: 'em',
  del: 'del',
  s: 'del',
  sup: 'sup',
  sub: 'sub',
  code: 'code',
  tt: 'code',
  kbd: 'code',
  pre: 'pre',
};
const PARTS: [RegExp, 'headings' | 'code' | 'cells'][] = [
  [/^h[1-6]$/, 'headings'],
  [/^pre$/, 'code'],
  [/^t[dh]$/, 'cells'],
];
const APART =
  /^(?:p|div|br|hr|li|[uod]l|d[dt]|t[dhr]|table|caption|h[1-6]|pre|blockquote|center|section|article|header|footer|aside|fig\w+|summary|details|button|label|form|q)$/;

export type Piece = Readonly<{ text: string; marks: readonly string[]; href?: string }>;
export type Said = Record<'headings' | 'code' | 'cells' | 'tags', string[]> & { pieces: Piece[] };

export function saidBy(roots: readonly Node[], skip: (element: Element) => boolean = () => false): Said {
  const said: Said = { headings: [], code: [], cells: [], tags: [], pieces: [] };
  const open: { from: number; marks: readonly string[]; href?: string }[] = [];
  const part = ({ tagName }: Element) => APART.test(tagName) && said.pieces.push({ text: ' ', marks: [] });
  for (const root of roots) {
    walk(root, {
      enter(element) {
        if (element !== root && skip(element)) return false;
        part(element);
        const { marks = [], href } = open.at(-1) ?? {};
        const mark = MARKS[element.tagName];
        const own = element.tagName === 'a' ? attributeOf(element, 'href') : undefined;
        open.push({ from: said.pieces.length, marks: mark ? [...marks, mark] : marks, href: own ?? href });
        said.tags.push(element.tagName);
        return true;
      },
      leave(element) {
        const from = open.pop()?.from;
        const kind = PARTS.find(([name]) => name.test(element.tagName))?.[1];
        const text =
          kind &&
          said.pieces
            .slice(from)
            .map(({ text }) => text)
            .join('')
            .replace(/[^\p{L}\p{N}]/gu, '');
        if (kind && text) said[kind].push(text);
        part(element);
      },
      text: (text) => said.pieces.push({ text, marks: open.at(-1)?.marks ?? [], href: open.at(-1)?.href }),
    });
    said.pieces.push({ text: ' ', marks: [] });
  }
  return said;
}

export function saidByMarkdown(markdown: string): Said {
  const html = micromark(markdown, {
    allowDangerousHtml: true,
    allowDangerousProtocol: true,
    extensions: [gfm()],
    htmlExtensions: [gfmHtml()],
  });
  return saidBy([parse(html)]);
}

export const textSaid = ({ pieces }: Said): string =>
  pieces
    .map(({ text }) => text)
    .join('')
    .replace(/\s+/g, ' ')
    .trim();
