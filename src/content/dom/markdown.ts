// A page's content as GitHub's Markdown, whole or by its headings.
import { type Block, runsOf, tickOf } from './blocks.js';
import type { Content } from './main-content.js';
import { inlineMarkdown, type Resolve } from './markdown-inline.js';
import { codeBlock, destination, pipeTable, prefixed } from './markdown-syntax.js';
import { readBlocks } from './read-blocks.js';
import { collapse, textOf } from './text.js';
import { absolute, attributeOf, type Element, walk } from './tree.js';
import { isDecoration } from './unseen.js';

/** With `links: false`, links and images give their words and no address. */
export type MarkdownOptions = Readonly<{ links?: boolean }>;
/** `headings` runs from the outermost to its own. `fragment` has no `#`, and is `''` where nothing names the place. */
export type Section = Readonly<{ fragment: string; headings: string[]; markdown: string }>;

const SAFE_URL = /^(?:https?|ftp|mailto|tel):/;
// One long base, or one link around many blocks, repeats an address. Past this much, links give only their words.
const MAX_ADDRESS_CHARS = 16_000_000;
// Each section repeats the headings above it, so they are cut.
const MAX_HEADING_CHARS = 500;

export function writeMarkdown(blocks: readonly Block[], base: string, options: MarkdownOptions = {}): string {
  return written(blocks, destinations(base, options));
}

export function sectionsOf({ roots, skip }: Content, base: string, options: MarkdownOptions = {}): Section[] {
  const resolve = destinations(base, options);
  const sections = [{ fragment: '', headings: [] as string[], blocks: [] as Block[] }];
  let open: { level: number; text: string }[] = [];
  for (const block of readBlocks(roots, skip)) {
    const text = block.kind === 'heading' ? collapse(textOf([block])).slice(0, MAX_HEADING_CHARS) : '';
    if (block.kind === 'heading' && text !== '') {
      open = [...open.filter(({ level }) => level < block.level), { level: block.level, text }];
      sections.push({ fragment: block.fragment, headings: open.map((heading) => heading.text), blocks: [] });
    }
    sections.at(-1)?.blocks.push(block);
  }
  return sections
    .map(({ blocks, ...place }) => ({ ...place, markdown: written(blocks, resolve) }))
    .filter(({ markdown }) => markdown !== '');
}

/** Absolute, in the page's order, with repeats. Those in code count too, though Markdown cannot hold them. */
export function linkTargets({ roots, skip }: Content, base: string): string[] {
  const resolve = addresses(base);
  const targets: string[] = [];
  for (const root of roots) {
    const enter = (element: Element): boolean => {
      if (element !== root && (skip(element) || isDecoration(element))) return false;
      const href = element.tagName === 'a' ? attributeOf(element, 'href') : undefined;
      const url = href === undefined ? undefined : resolve(href);
      if (url !== undefined) targets.push(url);
      return true;
    };
    walk(root, { enter });
  }
  return targets;
}

function addresses(base: string): Resolve {
  let room = MAX_ADDRESS_CHARS;
  return (href) => {
    room -= href.length + base.length;
    const url = room < 0 ? undefined : absolute(href, base);
    return url !== undefined && SAFE_URL.test(url) ? url : undefined;
  };
}

function destinations(base: string, { links = true }: MarkdownOptions): Resolve {
  const resolve = addresses(base);
  return (href) => {
    const url = links ? resolve(href) : undefined;
    return url && destination(url);
  };
}

function written(blocks: readonly Block[], resolve: Resolve, isItem = false): string {
  const parts: string[] = [];
  let last: Block | undefined;
  let isOtherList = false;
  let hasRule = false;
  for (const block of blocks) {
    // A rule parts two blocks, so none stands at an edge or beside another.
    if (block.kind === 'rule') {
      hasRule = last !== undefined;
      continue;
    }
    // Two lists in a row would be read as one, unless their signs differ.
    const followsList =
      last?.kind === 'list' && block.kind === 'list' && (last.start === undefined) === (block.start === undefined);
    const markdown = blockMarkdown(block, resolve, followsList && !isOtherList);
    if (markdown === '') continue;
    isOtherList = followsList && !isOtherList;
    const isTight = isItem && last?.kind === 'paragraph' && block.kind === 'list' && (block.start ?? 1) === 1;
    if (last) parts.push(hasRule ? '\n\n***\n\n' : isTight ? '\n' : '\n\n');
    parts.push(markdown);
    last = block;
    hasRule = false;
  }
  return parts.join('');
}

function blockMarkdown(block: Exclude<Block, { kind: 'rule' }>, resolve: Resolve, isOtherList: boolean): string {
  switch (block.kind) {
    case 'paragraph':
      return inlineMarkdown(block.runs, resolve, 'paragraph');
    case 'heading': {
      const title = inlineMarkdown(block.runs, resolve, 'heading');
      return title && `${'#'.repeat(block.level)} ${title.replace(/(^| )(#+)$/, '$1\\$2')}`;
    }
    case 'code':
      return codeBlock(block.text, block.language);
    case 'quote': {
      const quoted = written(block.blocks, resolve);
      return quoted && prefixed(quoted, '> ', '> ');
    }
    case 'list': {
      const [bullet, dot] = isOtherList ? ['+', ')'] : ['-', '.'];
      let number = block.start;
      const lines = block.items.flatMap((item) => {
        const text = written(item.blocks, resolve, true);
        const tick =
          item.ticked === undefined || item.blocks[0]?.kind === 'paragraph' ? tickOf(item) : `${tickOf(item)}\n\n`;
        return text === '' ? [] : prefixed(tick + text, number === undefined ? `${bullet} ` : `${number++}${dot} `);
      });
      return lines.join('\n');
    }
    case 'table': {
      const rows = block.rows.map((row) => row.map((cell) => inlineMarkdown(runsOf(cell, '\n'), resolve, 'cell')));
      return rows.some((row) => row.some(Boolean)) ? pipeTable(block.hasHead ? rows : [[], ...rows]) : '';
    }
  }
}
