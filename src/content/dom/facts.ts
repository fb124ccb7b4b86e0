// What search, reports and exports want to know of a stored page, from one parse.
import { html } from 'parse5';
import { decodeText } from '../../text/charset.js';
import { type MarkupFacts, NO_MARKUP, noteHeading, noteImage, noteJsonLd, noteShareImage } from './markup-facts.js';
import { readBlocks } from './read-blocks.js';
import { chosenContent } from './selector.js';
import { blockText, collapse, countWords, lineText, textOf } from './text.js';
import { absolute, attributeOf, type Element, isHtml, parsePage, type Source, type Tree, walk } from './tree.js';

/** A text that the page lacks is `''`. */
export type Facts = MarkupFacts & {
  title: string;
  description: string;
  h1: string;
  lang: string;
  /** Absolute. */
  canonical: string;
  hreflang: { lang: string; url: string }[];
  /** The main content, a line for each block. */
  text: string;
  words: number;
  /** What a `#fragment` can name: each `id`, and the `name` of each `<a>`. */
  ids: string[];
  inlineScriptBytes: number;
  inlineStyleBytes: number;
  /** The page has scripts, and next to no text without them. */
  needsScript: boolean;
};

const PLAIN_TYPE = /^text\/|^application\/(?:.+\+)?(?:json|xml|javascript)$/;
const SCRIPT_TYPE = /^\s*(?:module|(?:text|application)\/(?:x-)?(?:java|ecma)script\s*(?:;.*)?)?$/i;
// An empty shell still says "Loading…", or shows the site's name.
const MAX_SHELL_WORDS = 5;

export function readFacts(body: Buffer, page: Source): Facts {
  if (isHtml(page)) return factsOf(parsePage(body, page), page.url);
  const text = hasText(page) ? decodeText(body, page.charset ?? 'utf-8') : '';
  return { ...noFacts(), text, words: countWords(text) };
}

/** The title and main text alone, which saves a walk of the whole tree. */
export function readText(body: Buffer, page: Source): Pick<Facts, 'title' | 'text'> {
  if (!isHtml(page)) return readFacts(body, page);
  const tree = parsePage(body, page);
  const { roots, skip } = chosenContent(tree);
  return { title: titleOf(tree), text: blockText(roots, skip) };
}

export function titleOf(tree: Tree, skip?: (element: Element) => boolean): string {
  let title = '';
  walk(tree, {
    enter(element) {
      if (skip?.(element)) return false;
      if (element.tagName === 'title' && element.namespaceURI === html.NS.HTML) title ||= lineText(element);
      return title === '';
    },
  });
  return title;
}

export function hasText(page: Pick<Source, 'type'>): boolean {
  return isHtml(page) || PLAIN_TYPE.test(page.type ?? '');
}

function noFacts(): Facts {
  const texts = { title: '', description: '', h1: '', lang: '', canonical: '', text: '' };
  const counts = { words: 0, inlineScriptBytes: 0, inlineStyleBytes: 0 };
  return { ...NO_MARKUP, ...texts, ...counts, hreflang: [], ids: [], needsScript: false };
}

/** `content` is the part of the page whose text is wanted. A caller that needs its `blocks` too passes them. */
export function factsOf(
  tree: Tree,
  url: string,
  content = chosenContent(tree),
  blocks = readBlocks(content.roots, content.skip),
): Facts {
  const facts = noFacts();
  const links: Element[] = [];
  let base: string | undefined;
  let hasScript = false;
  walk(tree, {
    enter(element) {
      const id = attributeOf(element, 'id');
      if (id) facts.ids.push(id);
      if (element.tagName === 'script' && SCRIPT_TYPE.test(attributeOf(element, 'type') ?? '')) {
        hasScript = true;
        facts.inlineScriptBytes += ownBytes(element);
      } else if (element.tagName === 'link') links.push(element);
      else if (element.tagName === 'base') base ??= attributeOf(element, 'href');
      else noteElement(facts, element);
      return true;
    },
  });
  for (const link of links) noteLink(facts, link, absolute(base ?? '', url) ?? url);
  const text = textOf(blocks);
  const words = countWords(text);
  // A slice keeps its whole source alive, and callers keep titles and ids of many pages: so those are copied.
  return { ...structuredClone(facts), text, words, needsScript: hasScript && isShell(tree, words) };
}

function noteElement(facts: Facts, element: Element): void {
  switch (element.tagName) {
    case 'a': {
      const name = attributeOf(element, 'name');
      if (name) facts.ids.push(name);
      return;
    }
    case 'html':
      facts.lang ||= (attributeOf(element, 'lang') ?? attributeOf(element, 'xml:lang') ?? '').trim();
      return;
    case 'title':
      if (element.namespaceURI === html.NS.HTML) facts.title ||= lineText(element);
      return;
    case 'h1':
      facts.h1 ||= lineText(element);
      noteHeading(facts, element);
      return;
    case 'h2':
    case 'h3':
    case 'h4':
    case 'h5':
    case 'h6':
      noteHeading(facts, element);
      return;
    case 'img':
      noteImage(facts, element);
      return;
    case 'script':
      noteJsonLd(facts, element);
      return;
    case 'meta':
      noteShareImage(facts, element);
      if (attributeOf(element, 'name')?.trim().toLowerCase() !== 'description') return;
      facts.description ||= collapse(attributeOf(element, 'content') ?? '');
      return;
    case 'style':
      facts.inlineStyleBytes += ownBytes(element);
  }
}

function noteLink(facts: Facts, link: Element, base: string): void {
  const href = attributeOf(link, 'href');
  const rels = (attributeOf(link, 'rel') ?? '').toLowerCase().split(/\s+/);
  const lang = rels.includes('alternate') ? attributeOf(link, 'hreflang')?.trim() : undefined;
  if (href === undefined || (!lang && !rels.includes('canonical'))) return;
  const url = absolute(href, base);
  if (url === undefined) return;
  if (lang) facts.hreflang.push({ lang, url });
  else facts.canonical ||= url;
}

function ownBytes({ childNodes }: Element): number {
  return childNodes.reduce((bytes, child) => bytes + ('value' in child ? Buffer.byteLength(child.value) : 0), 0);
}

/** A plea to turn JavaScript on is no content, but a whole page inside `<noscript>` is. */
function isShell(tree: Tree, words: number): boolean {
  if (words > 10 * MAX_SHELL_WORDS) return false;
  const { roots, skip } = chosenContent(tree);
  return countWords(blockText(roots, (element) => element.tagName === 'noscript' || skip(element))) <= MAX_SHELL_WORDS;
}
