// A page's content as GitHub's Markdown.
import type { Content } from './main-content.js';
import {
  codeBlock,
  codeSpan,
  destination,
  escapeText,
  paragraphs,
  pipeTable,
  prefixed,
  wrap,
} from './markdown-syntax.js';
import { findAll } from './selector.js';
import { gridOf } from './table-grid.js';
import { BLOCKS, lineText, type Skip } from './text.js';
import { absolute, attributeOf, type Element, isElement, type Node, walk } from './tree.js';
import { isPermalink } from './unseen.js';

// Each level takes stack, and may indent every line under it. Anything deeper is given as plain text.
const MAX_DEPTH = 100;

const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*', var: '*', del: '~~', s: '~~' }));
const CODE_TAGS = new Set(['code', 'tt', 'kbd', 'samp']);
const SAFE_URL = /^(?:https?|ftp|mailto|tel):/;
const LANGUAGE = /(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]+)/;
const LIST_START = /^(?:-|1\.) /;
// A table that holds these lays a page out; a row of Markdown could not hold them.
const LAYOUT_SIGNS = /^(?:table|h[1-3])$/;

/** `open` names the marks and the link that are in force, which Markdown cannot nest in themselves. */
type Nesting = Readonly<{ depth: number; open: readonly string[]; inCell?: boolean; url?: string }>;
/** Finished blocks, and the inline Markdown of the paragraph that is not. */
type Draft = { blocks: string[]; inline: string };

/** With `links: false`, links and images give their words and no address. */
export type MarkdownOptions = Readonly<{ links?: boolean }>;
/** `headings` runs from the outermost to its own. `fragment` has no `#`, and is `''` where nothing names the place. */
export type Section = Readonly<{ fragment: string; headings: string[]; markdown: string }>;

export function markdownOf({ roots, skip }: Content, base: string, { links = true }: MarkdownOptions = {}): string {
  const renderer = new Renderer(skip, base, links);
  return roots.flatMap((root) => renderer.blocksOfRoot(root)).join('\n\n');
}

export function sectionsOf({ roots, skip }: Content, base: string, { links = true }: MarkdownOptions = {}): Section[] {
  const renderer = new Renderer(skip, base, links);
  const sections = [{ fragment: '', headings: [] as string[], blocks: [] as string[] }];
  let open: Element[] = [];
  for (const block of roots.flatMap((root) => renderer.blocksOfRoot(root))) {
    const heading = renderer.headings.get(block)?.shift();
    if (heading) {
      open = [...open.filter(({ tagName }) => tagName < heading.tagName), heading];
      const near = [heading, ...heading.childNodes, heading.parentNode].filter((node) => node && isElement(node));
      const [fragment = ''] = (near as Element[]).flatMap(
        (at) => attributeOf(at, 'id') ?? attributeOf(at, 'name') ?? [],
      );
      sections.push({ fragment, headings: open.map((outer) => lineText(outer, skip)), blocks: [] });
    }
    sections.at(-1)?.blocks.push(block);
  }
  return sections.flatMap(({ blocks, ...rest }) =>
    blocks.length > 0 ? { ...rest, markdown: blocks.join('\n\n') } : [],
  );
}

/** Absolute, in the page's order, with repeats. */
export function linkTargets({ roots, skip }: Content, base: string): string[] {
  const targets: string[] = [];
  const enter = (element: Element): boolean => {
    if (skip(element) && !roots.includes(element)) return false;
    const href = element.tagName === 'a' ? attributeOf(element, 'href') : undefined;
    const url = href === undefined ? undefined : absolute(href, base);
    if (url !== undefined && SAFE_URL.test(url)) targets.push(url);
    return true;
  };
  for (const root of roots) walk(root, { enter });
  return targets;
}

class Renderer {
  readonly headings = new Map<string, Element[]>();

  constructor(
    readonly skip: Skip,
    readonly base: string,
    readonly links: boolean,
  ) {}

  blocksOfRoot(root: Node): string[] {
    const nesting = { depth: 0, open: [] };
    if (!isElement(root)) return this.#blocksIn(root, nesting);
    const draft: Draft = { blocks: [], inline: '' };
    this.#addElement(draft, root, nesting);
    return finished(draft);
  }

  #blocksIn(parent: Node, nesting: Nesting): string[] {
    const draft: Draft = { blocks: [], inline: '' };
    this.#addChildren(draft, parent, nesting);
    return finished(draft, nesting.url);
  }

  #addChildren(draft: Draft, parent: Node, nesting: Nesting): void {
    const inner = { ...nesting, depth: nesting.depth + 1 };
    for (const child of 'childNodes' in parent ? parent.childNodes : []) {
      if ('value' in child) draft.inline += escapeText(child.value.replace(/\s+/g, ' '));
      else if (isElement(child) && !this.skip(child) && !isPermalink(child)) this.#addElement(draft, child, inner);
    }
  }

  #addElement(draft: Draft, element: Element, nesting: Nesting): void {
    if (nesting.depth > MAX_DEPTH) draft.inline += ` ${escapeText(lineText(element, this.skip))} `;
    else if (!isBlock(element)) this.#addInline(draft, element, nesting);
    else if (nesting.inCell) draft.inline += `\n${this.#blockInCell(element, nesting)}\n`;
    else addBlocks(draft, this.#blocksOf(element, nesting), nesting.url);
  }

  #addInline(draft: Draft, element: Element, nesting: Nesting): void {
    const name = element.tagName;
    const mark = MARKS.get(name);
    const url = name === 'a' && !nesting.open.includes('a') ? this.#urlOf(element, 'href') : undefined;
    if (name === 'br') draft.inline += '\n';
    else if (name === 'img') draft.inline += this.#image(element);
    else if (url === undefined && mark === undefined && !CODE_TAGS.has(name))
      this.#addChildren(draft, element, nesting);
    else if (!nesting.inCell && holds(element, isBlock)) {
      // A link around a whole card goes to each of its headings and paragraphs.
      const inner = url === undefined ? nesting : { ...nesting, url, open: [...nesting.open, 'a'] };
      addBlocks(draft, this.#blocksIn(element, inner), nesting.url);
    } else if (url !== undefined) draft.inline += wrap(this.#inlineIn(element, nesting, 'a'), '[', `](${url})`);
    else if (mark === undefined) draft.inline += this.#code(element, nesting);
    else draft.inline += wrap(this.#inlineIn(element, nesting, mark), nesting.open.includes(mark) ? '' : mark);
  }

  #inlineIn(element: Element, nesting: Nesting, opened = ''): string {
    const draft: Draft = { blocks: [], inline: '' };
    this.#addChildren(draft, element, { ...nesting, inCell: true, open: [...nesting.open, opened] });
    return draft.inline;
  }

  #blockInCell(element: Element, nesting: Nesting): string {
    if (element.tagName !== 'pre') return this.#inlineIn(element, nesting);
    return this.#rawText(element).split('\n').map(codeSpan).join('\n');
  }

  #blocksOf(element: Element, nesting: Nesting): string[] {
    const name = element.tagName;
    if (/^h[1-6]$/.test(name)) {
      const title = linked(tidy(this.#inlineIn(element, nesting)).replace(/\s+/g, ' ').trim(), nesting.url);
      if (title === '') return [];
      const line = `${'#'.repeat(Number(name[1]))} ${title.replace(/ #(#*)$/, ' \\#$1')}`;
      this.headings.set(line, [...(this.headings.get(line) ?? []), element]);
      return [line];
    }
    switch (name) {
      case 'pre': {
        const code = this.#rawText(element);
        return code.trim() === '' ? [] : [codeBlock(code, languageOf(element))];
      }
      case 'hr':
        return ['***'];
      case 'ul':
      case 'ol':
      case 'menu':
        return this.#list(element, nesting);
      case 'table':
        return this.#table(element, nesting);
      case 'blockquote': {
        const quoted = this.#blocksIn(element, nesting).join('\n\n');
        return quoted === '' ? [] : [prefixed(quoted, '> ', '> ')];
      }
      default:
        return this.#blocksIn(element, nesting);
    }
  }

  #list(list: Element, nesting: Nesting): string[] {
    const items: string[][] = [];
    const inner = { ...nesting, depth: nesting.depth + 1 };
    for (const child of list.childNodes) {
      if (isElement(child) && this.skip(child)) continue;
      // Old pages put a nested list, or loose text, beside the item that it belongs to.
      const blocks = this.#blocksIn({ ...list, childNodes: [child] }, inner);
      const last = child.nodeName === 'li' ? undefined : items.at(-1);
      if (last) for (const block of blocks) last.push(block);
      else if (blocks.length > 0) items.push(blocks);
    }
    const start = Math.max(0, Number.parseInt(attributeOf(list, 'start') ?? '1', 10) || 0);
    const lines = items.map((blocks, at) => {
      const text = blocks.reduce((all, block) => all + (LIST_START.test(block) ? '\n' : '\n\n') + block);
      return prefixed(text, list.tagName === 'ol' ? `${start + at}. ` : '- ');
    });
    return lines.length === 0 ? [] : [lines.join('\n')];
  }

  #table(table: Element, nesting: Nesting): string[] {
    const grid = gridOf(table, this.skip);
    const isLayout = grid.length < 2 || holds(table, ({ tagName }) => LAYOUT_SIGNS.test(tagName));
    const hasHead = grid[0]?.every((cell) => cell?.tagName !== 'td' || cell.childNodes.length === 0);
    const isData = attributeOf(table, 'role') !== 'presentation' && grid.some((row) => row.length > 1);
    if (isLayout || !isData) return this.#blocksIn(table, nesting);
    const cellText = (cell: Element | undefined): string => {
      const lines = cell && !this.skip(cell) ? tidy(this.#inlineIn(cell, nesting)).split('\n') : [];
      return lines.flatMap((line) => line.trim() || []).join('<br>');
    };
    const rows = grid.map((row) => row.map(cellText));
    const caption = table.childNodes.find(({ nodeName }) => nodeName === 'caption');
    return [...(caption ? this.#blocksIn(caption, nesting) : []), pipeTable(hasHead ? rows : [[], ...rows])];
  }

  #code(element: Element, nesting: Nesting): string {
    const code = codeSpan(this.#rawText(element).replace(/\s+/g, ' '));
    const [link, other] = nesting.open.includes('a') ? [] : findAll(({ tagName }) => tagName === 'a', [element], 2);
    const url = link && !other ? this.#urlOf(link, 'href') : undefined;
    return linked(code, url);
  }

  #rawText(root: Element): string {
    let text = '';
    walk(root, {
      enter: (element) => {
        if (element.tagName === 'br') text += '\n';
        return element === root || !this.skip(element);
      },
      leave: ({ tagName }) => {
        if (BLOCKS.has(tagName) && !text.endsWith('\n')) text += '\n';
      },
      text: (value) => {
        text += value;
      },
    });
    return text;
  }

  #image(image: Element): string {
    const alt = escapeText((attributeOf(image, 'alt') ?? '').replace(/\s+/g, ' ').trim());
    const url = this.#urlOf(image, 'data-src') ?? this.#urlOf(image, 'src');
    return url === undefined ? alt : `![${alt}](${url})`;
  }

  #urlOf(element: Element, attribute: string): string | undefined {
    const written = this.links ? attributeOf(element, attribute) : undefined;
    const url = written === undefined ? undefined : absolute(written, this.base);
    return url !== undefined && SAFE_URL.test(url) ? destination(url) : undefined;
  }
}

const isBlock: Skip = ({ tagName }) => BLOCKS.has(tagName) || tagName === 'td' || tagName === 'th';
const tidy = (inline: string): string => inline.replace(/ {2,}/g, ' ');
const linked = (inline: string, url?: string): string => (url ? wrap(inline, '[', `](${url})`) : inline);
const holds = (parent: Element, test: Skip): boolean => findAll(test, parent.childNodes, 1).length > 0;

function addBlocks(draft: Draft, blocks: readonly string[], url?: string): void {
  finished(draft, url);
  for (const block of blocks) draft.blocks.push(block);
}

function finished(draft: Draft, url?: string): string[] {
  for (const paragraph of paragraphs(linked(tidy(draft.inline), url))) draft.blocks.push(paragraph);
  draft.inline = '';
  return draft.blocks;
}

/** Highlighters name it on the `<code>`, on the `<pre>`, or on a wrapper up to two levels out. */
function languageOf(pre: Element): string {
  const { parentNode } = pre;
  const wrappers = parentNode && isElement(parentNode) ? [parentNode, parentNode.parentNode] : [];
  for (const node of [pre.childNodes[0], pre, ...wrappers]) {
    const name = node && isElement(node) ? LANGUAGE.exec(attributeOf(node, 'class') ?? '')?.[1] : undefined;
    if (name !== undefined) return name === 'default' || name === 'none' ? '' : name;
  }
  return '';
}
