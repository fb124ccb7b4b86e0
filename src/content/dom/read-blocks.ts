// The one walk from a page's content to its blocks.
import { type Block, type Item, type Mark, type Run, runsOf, tickOf } from './blocks.js';
import { codeBlockOf, isTableOfLines } from './code-block.js';
import { formulaOf, TEX_IN_TEXT } from './formula.js';
import { elementsIn } from './siblings.js';
import { tableBlocks } from './table-blocks.js';
import { tabsOf } from './tabs.js';
import { attributeOf, type Element, isElement, type Node, rawText } from './tree.js';
import { isDecoration, isPermalink } from './unseen.js';

export type Skip = (element: Element) => boolean;

const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

export const BLOCKS = names(`address article aside blockquote body caption center dd details dialog dir div dl dt
  fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre
  section summary table tbody tfoot thead tr ul`);
// A browser draws each in a box of its own, so their words do not run into their neighbours'.
const BOXES = names('td th button label rt');
const CODE_TAGS = names('code tt kbd samp');
const MARKS = new Map<string, Mark>(
  Object.entries({
    b: 'strong',
    strong: 'strong',
    i: 'em',
    em: 'em',
    var: 'em',
    cite: 'em',
    dfn: 'em',
    del: 'del',
    s: 'del',
    strike: 'del',
    sup: 'sup',
    sub: 'sub',
  } as const),
);
const CALLOUT = /(?:^|\s)(?:admonition|custom-block|markdown-alert|callout)(?:\s|$)/;
const CALLOUT_TITLE = /(?:admonition|custom-block|markdown-alert|callout)-title/;
const SPACES = /\s{2,}|[^\S ]/g;
// Each level takes stack. Anything deeper is given as plain text.
const MAX_DEPTH = 300;
// Each level of lists and quotes indents every line under it. Deeper ones stand level with their parent.
const MAX_NESTING = 10;

/** A root is read even where `skip` names it. */
export function readBlocks(roots: readonly Node[], skip: Skip): Block[] {
  return new Reader(skip).read(roots);
}

class Reader {
  readonly #skip: Skip;
  readonly #labels = new Map<Element, Element>();
  #blocks: Block[] = [];
  #runs: Run[] = [];
  #marks: readonly Mark[] = [];
  #inCode = false;
  #depth = 0;
  #nesting = 0;
  /** The list item that has no words yet, and so may still get a tick. */
  #item: Item | undefined;
  /** The last id since the last words, and the one that stood before the open heading's first words. */
  #anchor: string | undefined;
  #headingAnchor: string | undefined;

  constructor(skip: Skip) {
    this.#skip = (element) => skip(element) || isDecoration(element);
  }

  read(roots: readonly Node[]): Block[] {
    for (const root of roots) {
      if (isElement(root)) this.#element(root);
      else if ('childNodes' in root) this.#children(root);
      else this.#node(root);
      this.#endParagraph();
    }
    return this.#blocks;
  }

  #children(parent: { childNodes: readonly Node[] }): void {
    for (const child of parent.childNodes) this.#node(child);
  }

  #node(node: Node): void {
    if ('value' in node) this.#text(node.value);
    else if (!isElement(node)) return;
    else if (!this.#skip(node)) this.#element(node);
    else if (node.tagName === 'script') this.#formula(node, '');
  }

  #element(element: Element): void {
    if (this.#depth > MAX_DEPTH) {
      this.#text(` ${rawText(element, this.#skip)} `);
      return;
    }
    const name = element.tagName;
    const label = attributeOf(element, 'class') ?? '';
    this.#anchor = attributeOf(element, 'id') || (name === 'a' && attributeOf(element, 'name')) || this.#anchor;
    if (this.#formula(element, label) || this.#tabs(element, label)) return;
    this.#depth++;
    if (BLOCKS.has(name)) {
      this.#endParagraph();
      this.#block(element, label);
      this.#endParagraph();
    } else this.#inline(element);
    this.#depth--;
  }

  #block(element: Element, label: string): void {
    const name = element.tagName;
    const canNest = this.#nesting < MAX_NESTING;
    if (name === 'pre' || (name === 'table' && isTableOfLines(element))) this.#push(codeBlockOf(element, this.#skip));
    else if (name === 'hr') this.#blocks.push({ kind: 'rule' });
    else if (name.length === 2 && name[0] === 'h') this.#heading(element);
    else if (name === 'table') {
      const read = (part: Element): Block[] => this.#apart(() => this.#element(part));
      for (const block of tableBlocks(element, this.#skip, read)) this.#blocks.push(block);
    } else if (canNest && (name === 'ul' || name === 'ol' || name === 'menu' || name === 'dir')) this.#list(element);
    else if (canNest && (name === 'blockquote' || CALLOUT.test(label))) {
      const blocks = this.#nested(() => this.#children(element));
      // Old pages quote a listing or a table only to indent it.
      const isIndented = blocks.length === 1 && (blocks[0]?.kind === 'code' || blocks[0]?.kind === 'table');
      if (blocks.length > 0) this.#push(isIndented ? blocks[0] : { kind: 'quote', blocks });
    } else if (CALLOUT_TITLE.test(label)) this.#marked(element, 'strong');
    else this.#children(element);
  }

  #inline(element: Element): void {
    const name = element.tagName;
    const href = name === 'a' ? attributeOf(element, 'href') : undefined;
    const mark = href === undefined ? MARKS.get(name) : { href };
    if (mark !== undefined) this.#marked(element, mark);
    else if (name === 'br') this.#lineBreak();
    else if (name === 'img') this.#image(element);
    else if (name === 'input') this.#checkbox(element);
    else if (CODE_TAGS.has(name) && !this.#inCode) {
      this.#inCode = true;
      this.#children(element);
      this.#inCode = false;
    } else {
      const edges = name === 'q' ? '“”' : name === 'rt' ? '()' : BOXES.has(name) ? '  ' : '';
      if (edges) this.#text(edges.charAt(0));
      this.#children(element);
      if (edges) this.#text(edges.charAt(1));
    }
  }

  /** Markdown nests no mark in itself, and has no emphasis within a span of code. */
  #marked(element: Element, mark: Mark): void {
    const outer = this.#marks;
    if (typeof mark === 'object') this.#marks = [...outer.filter((open) => typeof open !== 'object'), mark];
    else if (!outer.includes(mark) && !(this.#inCode && (mark === 'em' || mark === 'strong')))
      this.#marks = [...outer, mark];
    this.#children(element);
    this.#marks = outer;
  }

  #text(value: string): void {
    const text = value.replace(SPACES, ' ');
    if (text === ' ') {
      if (this.#runs.length > 0) this.#runs.push({ kind: this.#inCode ? 'code' : 'text', text, marks: this.#marks });
    } else if (this.#inCode) this.#add('code', text);
    else if (!text.includes('\\') && !text.includes('$')) this.#add('text', text);
    else for (const [at, part] of text.split(TEX_IN_TEXT).entries()) this.#add(at % 2 === 0 ? 'text' : 'tex', part);
  }

  #add(kind: Run['kind'], text: string, src?: string): void {
    if (text === '' && src === undefined) return;
    this.#runs.push({ kind, text, marks: this.#marks, src });
    this.#headingAnchor ??= this.#anchor ?? '';
    this.#anchor = undefined;
    this.#item = undefined;
  }

  /** Two in a row part paragraphs. */
  #lineBreak(): void {
    while (this.#runs.at(-1)?.text === ' ') this.#runs.pop();
    if (this.#runs.at(-1)?.text === '\n') this.#endParagraph();
    else if (this.#runs.length > 0) this.#runs.push({ kind: 'text', text: '\n', marks: this.#marks });
  }

  #image(image: Element): void {
    if (attributeOf(image, 'width') === '1' || attributeOf(image, 'height') === '1') return;
    const alt = (attributeOf(image, 'alt') ?? '').replace(SPACES, ' ').trim();
    this.#add('image', alt, attributeOf(image, 'data-src') || attributeOf(image, 'src') || undefined);
  }

  /** Outside a list, only a box that cannot be changed says something. */
  #checkbox(input: Element): void {
    if (attributeOf(input, 'type')?.toLowerCase() !== 'checkbox') return;
    const ticked = attributeOf(input, 'checked') !== undefined;
    if (this.#item) this.#item.ticked ??= ticked;
    else if (attributeOf(input, 'disabled') !== undefined) this.#text(tickOf({ ticked }));
  }

  #formula(element: Element, label: string): boolean {
    const formula = formulaOf(element, label);
    if (formula === undefined) return false;
    if (formula.isDisplay) this.#endParagraph();
    this.#add('tex', formula.tex.replace(SPACES, ' '));
    if (formula.isDisplay) this.#endParagraph();
    return true;
  }

  /** Writes a panel's label before it. True for a strip of labels, which are kept for their panels. */
  #tabs(element: Element, label: string): boolean {
    const title = this.#labels.get(element);
    if (title) {
      this.#endParagraph();
      this.#marked(title, 'strong');
      this.#endParagraph();
    }
    if (!label.includes('tab') && attributeOf(element, 'role') !== 'tablist') return false;
    const tabs = tabsOf(element);
    for (const tab of tabs) this.#labels.set(tab.panel, tab.label);
    return tabs.length > 0;
  }

  #heading(heading: Element): void {
    this.#headingAnchor = undefined;
    const runs = runsOf(
      this.#apart(() => this.#children(heading)),
      ' ',
    );
    const permalink = elementsIn(heading).find(isPermalink);
    const linked = permalink && attributeOf(permalink, 'href')?.split('#')[1];
    const fragment = attributeOf(heading, 'id') || linked || this.#headingAnchor || this.#anchor || '';
    this.#anchor = undefined;
    if (runs.length > 0) this.#blocks.push({ kind: 'heading', level: Number(heading.tagName[1]), runs, fragment });
  }

  #list(list: Element): void {
    const items: Item[] = [];
    const nodes = list.childNodes;
    for (let at = 0; at < nodes.length; ) {
      const isItem = nodes[at]?.nodeName === 'li';
      const item: Item = { blocks: [] };
      if (isItem) this.#item = item;
      item.blocks = this.#nested(() => {
        do this.#node(nodes[at++] as Node);
        while (!isItem && at < nodes.length && nodes[at]?.nodeName !== 'li');
      });
      this.#item = undefined;
      // Old pages put a nested list, or loose text, beside the item that it belongs to.
      const last = isItem ? undefined : items.at(-1);
      if (last) for (const block of item.blocks) last.blocks.push(block);
      else if (item.blocks.length > 0) items.push(item);
    }
    // Markdown's numbers have at most nine digits.
    const start = Math.min(Math.max(0, Number.parseInt(attributeOf(list, 'start') ?? '1', 10) || 0), 99_999_999);
    if (items.length > 0) this.#blocks.push({ kind: 'list', items, start: list.tagName === 'ol' ? start : undefined });
  }

  #nested(read: () => void): Block[] {
    this.#nesting++;
    const blocks = this.#apart(read);
    this.#nesting--;
    return blocks;
  }

  #apart(read: () => void): Block[] {
    const outer = this.#blocks;
    const inner: Block[] = [];
    this.#blocks = inner;
    read();
    this.#endParagraph();
    this.#blocks = outer;
    return inner;
  }

  #push(block: Block | undefined): void {
    if (block === undefined) return;
    this.#blocks.push(block);
    this.#anchor = undefined;
  }

  #endParagraph(): void {
    if (this.#runs.length === 0) return;
    this.#blocks.push({ kind: 'paragraph', runs: this.#runs });
    this.#runs = [];
  }
}
