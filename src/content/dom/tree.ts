// A page's tree, as a browser without JavaScript builds it, within limits that keep any page cheap.
import {
  type DefaultTreeAdapterMap,
  type DefaultTreeAdapterTypes,
  defaultTreeAdapter,
  Parser,
  type Token,
} from 'parse5';
import { decodeText } from '../../text/charset.js';
import { shortenNumericReferences } from '../html/strings.js';
import { RunTokenizer } from './run-tokenizer.js';

export type Tree = DefaultTreeAdapterTypes.Document & { hasTemplates?: boolean };
export type Element = DefaultTreeAdapterTypes.Element;
export type Node = DefaultTreeAdapterTypes.Node;
export type Source = Readonly<{ url: string; type?: string; charset?: string }>;

// Most tags search the open elements, so depth bounds their cost. A deeper tag is dropped and its text is kept.
const MAX_DEPTH = 256;
// An element takes about 400 bytes. The page is read no further than this many.
const MAX_ELEMENTS = 500_000;
// A link or emphasis that is left open is made again in each paragraph, with its attributes. The page is read no
// further than this many characters of them beyond its own length.
const MAX_REPEATED_CHARS = 16_000_000;
// These hold no elements, and without its tag a script would pass for text.
const LEAVES = new Set(['script', 'style', 'textarea', 'br', 'img']);

class BoundedParser extends Parser<DefaultTreeAdapterMap> {
  override onStartTag(token: Token.TagToken): void {
    const room = LEAVES.has(token.tagName) ? MAX_DEPTH + 1 : MAX_DEPTH;
    if (this.openElements.stackTop < room) super.onStartTag(token);
  }
}

export function isHtml({ type }: Pick<Source, 'type'>): boolean {
  return type === undefined || type === 'text/html' || type === 'application/xhtml+xml';
}

export function parsePage(body: Buffer, { charset }: Pick<Source, 'charset'>): Tree {
  const html = shortenNumericReferences(decodeText(body, charset ?? 'utf-8'));
  let room = html.length + MAX_REPEATED_CHARS;
  let elements = 0;
  let hasTemplates = false;
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createElement(name, namespace, attributes) {
      for (const { value } of attributes) room -= value.length;
      if (++elements === MAX_ELEMENTS || room < 0) parser.tokenizer.pause();
      hasTemplates ||= name === 'template';
      return defaultTreeAdapter.createElement(name, namespace, attributes);
    },
  };
  const parser: BoundedParser = new BoundedParser({ scriptingEnabled: false, treeAdapter });
  parser.tokenizer = new RunTokenizer(parser.options, parser);
  parser.tokenizer.write(html, true);
  return Object.assign(parser.document, { hasTemplates });
}

export function isElement(node: Node): node is Element {
  return (node as Element).tagName !== undefined;
}

export function attributeOf(element: Element, name: string): string | undefined {
  for (const attribute of element.attrs) if (attribute.name === name) return attribute.value;
  return undefined;
}

type Visitor = Readonly<{
  /** False skips what the element holds, and its `leave`. */
  enter?(element: Element): boolean;
  leave?(element: Element): void;
  text?(value: string): void;
}>;

/** Visits `root` and all under it in document order, without recursion. */
export function walk(root: Node, { enter, leave, text }: Visitor): void {
  const parents: Element[] = [];
  const positions: number[] = [];
  const top = root.nodeName === '#document' ? (root as Tree).childNodes : [root];
  let siblings: readonly Node[] = top;
  let position = 0;
  for (;;) {
    if (position === siblings.length) {
      const parent = parents.pop();
      if (parent === undefined) return;
      leave?.(parent);
      siblings = parents.length === 0 ? top : (parents[parents.length - 1] as Element).childNodes;
      position = positions.pop() as number;
      continue;
    }
    const node = siblings[position++] as Node;
    if (defaultTreeAdapter.isTextNode(node)) {
      text?.(node.value);
    } else if (isElement(node) && enter?.(node) !== false) {
      parents.push(node);
      positions.push(position);
      siblings = node.childNodes;
      position = 0;
    }
  }
}

/** All the text under `root`, as written. */
export function rawText(root: Node, skip?: (element: Element) => boolean): string {
  const parts: string[] = [];
  walk(root, { enter: (element) => element === root || !skip?.(element), text: (value) => parts.push(value) });
  return parts.join('');
}

/** The absolute form of `href`, or `undefined` where it is no URL. */
export function absolute(href: string, base: string): string | undefined {
  return URL.parse(href, base)?.href;
}
