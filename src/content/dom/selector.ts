// CSS selectors over parse5's tree.
import { compile, type Options } from 'css-select';
import { messageOf, ShoalError } from '../../base/errors.js';
import { type Content, mainContent } from './main-content.js';
import { neverText } from './text.js';
import { attributeOf, type Element, isElement, type Node, type Tree, walk } from './tree.js';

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

const childrenOf = (node: Node): Node[] => ('childNodes' in node ? node.childNodes : []);
const parentOf = (node: Node): Node | null => ('parentNode' in node ? node.parentNode : null);

const adapter: Options<Node, Element>['adapter'] = {
  isTag: isElement,
  getName: (element) => element.tagName.toLowerCase(),
  getAttributeValue: attributeOf,
  hasAttrib: (element, name) => attributeOf(element, name) !== undefined,
  getChildren: childrenOf,
  getParent: parentOf,
  getSiblings: (node) => ('parentNode' in node && node.parentNode ? node.parentNode.childNodes : [node]),
  getText(node) {
    const parts: string[] = [];
    walk(node, { text: (value) => parts.push(value) });
    return parts.join('');
  },
  removeSubsets: (nodes) => nodes,
};

export function compileSelector(text: string): Selector {
  try {
    if (text.trim() === '' || /[>+~]\s*$/.test(text)) throw new Error('It names no element');
    return compile<Node, Element>(text, { adapter, relativeSelector: false });
  } catch (error) {
    const message = `"${text}" is no CSS selector (${messageOf(error).trim()}). Write it like article or .price.`;
    throw new ShoalError('BAD_SELECTOR', 'input', message);
  }
}

/** What `select` matches is taken whole. Where it matches nothing, there are no roots. */
export function chosenContent(tree: Tree, { select, remove }: Choice): Content {
  const { roots, skip } = select ? { roots: findAll(select, [tree]), skip: neverText } : mainContent(tree);
  if (remove === undefined) return { roots, skip };
  const kept = roots.filter((root) => !isElement(root) || !remove(root));
  return { roots: kept, skip: (element) => remove(element) || skip(element) };
}
