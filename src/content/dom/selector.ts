// CSS selectors over parse5's tree.
import { compile, type Options } from 'css-select';
import nthCheck from 'nth-check';
import { messageOf, ShoalError } from '../../base/errors.js';
import { type Content, mainContent } from './main-content.js';
import { placeOf, siblingOf } from './siblings.js';
import { settled } from './streamed.js';
import { attributeOf, type Element, isElement, type Node, rawText, type Tree, walk } from './tree.js';
import { neverText } from './unseen.js';

export type Selector = (element: Element) => boolean;
/** The user's word on where a page's content is. */
export type Choice = Readonly<{ select?: Selector; remove?: Selector }>;

/** The outermost elements that match, in document order. */
export function findAll(test: Selector, roots: readonly Node[], limit = Number.POSITIVE_INFINITY): Element[] {
  const found: Element[] = [];
  const enter = (element: Element): boolean => {
    if (found.length >= limit) return false;
    if (!test(element)) return true;
    found.push(element);
    return false;
  };
  for (const root of roots) walk(root, { enter });
  return found;
}

/** Where to look, and for what, from a page or an element. The test holds until the next search. */
export type Search = (from: Node) => Readonly<{ test: Selector; roots: readonly Node[] }>;

/** Unlike `findAll`, also the matches that lie in others. */
export function findEvery({ test, roots }: ReturnType<Search>, limit = Number.POSITIVE_INFINITY): Element[] {
  const found: Element[] = [];
  const enter = (element: Element): boolean => {
    if (found.length < limit && test(element)) found.push(element);
    return found.length < limit;
  };
  for (const root of roots) walk(root, { enter });
  return found;
}

const childrenOf = (node: Node): Node[] => ('childNodes' in node ? node.childNodes : []);
const parentOf = (node: Node): Node | null => ('parentNode' in node ? node.parentNode : null);

const adapter: NonNullable<Options<Node, Element>['adapter']> = {
  isTag: isElement,
  getName: (element) => element.tagName.toLowerCase(),
  getAttributeValue: attributeOf,
  hasAttrib: (element, name) => attributeOf(element, name) !== undefined,
  getChildren: childrenOf,
  getParent: parentOf,
  getSiblings: (node) => ('parentNode' in node && node.parentNode ? node.parentNode.childNodes : [node]),
  prevElementSibling: (node) => (isElement(node) && siblingOf(node, -1)) || null,
  getText: (node) => rawText(node),
  removeSubsets: (nodes) => nodes,
};

const COUNTS: Readonly<Record<string, (element: Element) => number>> = {
  'nth-child': (element) => placeOf(element).at,
  'nth-last-child': (element) => placeOf(element).all.length - 1 - placeOf(element).at,
  'nth-of-type': (element) => placeOf(element).alikeAt,
  'nth-last-of-type': (element) => placeOf(element).alike.length - 1 - placeOf(element).alikeAt,
};

/** css-select's own count the siblings anew for each element, which costs the square of a long table's rows. */
function countingPseudos(): Options<Node, Element>['pseudos'] {
  const checks = new Map<string, (at: number) => boolean>();
  const pseudos = Object.entries(COUNTS).map(([name, count]) => {
    const test = (element: Element, formula?: string | null): boolean => {
      const check = checks.get(formula ?? '') ?? nthCheck(formula ?? '');
      checks.set(formula ?? '', check);
      return check(count(element));
    };
    return [name, test];
  });
  return Object.fromEntries(pseudos);
}

export const compileSelector = (text: string): Selector => compileWith(text, {});

/**
 * Sees an element as the root of a page of its own, which `:scope` names. A selector that starts with `>` is about its
 * children, and one that starts with `+` about what comes next to it.
 */
export function compileWithin(text: string): Search {
  let scope: Node | undefined;
  const getParent = (node: Node): Node | null => (node === scope ? null : parentOf(node));
  const whole = /^\s*[>+]/.test(text) ? `:scope ${text}` : text;
  // What css-select would remember of an element's ancestors holds for one scope only.
  const test = compileWith(whole, { adapter: { ...adapter, getParent }, cacheResults: false });
  const steps = /^\s*:scope\s*\+/.test(whole) ? whole.split('+').length - 1 : 0;
  return (from) => {
    scope = from;
    const roots = [from];
    for (let next = isElement(from) && from; next && roots.length <= steps; ) {
      next = siblingOf(next, 1) ?? false;
      if (next) roots.push(next);
    }
    return { test, roots };
  };
}

function compileWith(text: string, options: Options<Node, Element>): Selector {
  try {
    if (text.trim() === '' || /[>+~]\s*$/.test(text)) throw new Error('It names no element');
    // Only css-select's own pseudo-classes refuse a bad formula before the first page.
    compile<Node, Element>(text, { adapter, relativeSelector: false });
    return compile<Node, Element>(text, { adapter, relativeSelector: false, pseudos: countingPseudos(), ...options });
  } catch (error) {
    const message = `"${text}" is no CSS selector (${messageOf(error).trim()}). Write it like article or .price.`;
    throw new ShoalError('BAD_SELECTOR', 'input', message);
  }
}

/** Several selectors of one kind are alternatives. */
export function compileChoice(select: readonly string[], remove: readonly string[]): Choice {
  const anyOf = (texts: readonly string[]): Selector | undefined => {
    const selectors = texts.map(compileSelector);
    return selectors.length === 0 ? undefined : (element) => selectors.some((matches) => matches(element));
  };
  return { select: anyOf(select), remove: anyOf(remove) };
}

/** What `select` matches is taken whole. Where it matches nothing, there are no roots. */
export function chosenContent(page: Tree, { select, remove }: Choice = {}): Content {
  const { tree, twins } = settled(page);
  const content = select
    ? { roots: findAll(select, [page]).map((root) => twins.get(root) ?? root), skip: neverText }
    : mainContent(tree);
  if (remove === undefined) return content;
  const isRemoved: Selector = (element) => remove(twins.get(element) ?? element);
  const roots = content.roots.filter((root) => !isElement(root) || !isRemoved(root));
  return { ...content, roots, skip: (element) => isRemoved(element) || content.skip(element) };
}
