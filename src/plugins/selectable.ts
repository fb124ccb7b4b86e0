// `select`, `selectAll` and `each`, for a plugin's page and for the library's.
import { BoundedCache } from '../base/bounded-cache.js';
import { ShoalError } from '../base/errors.js';
import { baseOf } from '../content/dom/page-text.js';
import { compileSelector, type Selector } from '../content/dom/selector.js';
import { lineText } from '../content/dom/text.js';
import { absolute, attributeOf, type Element, isElement, type Tree, walk } from '../content/dom/tree.js';
import type { Match, Selectable } from './hooks.js';

// A listing asks for the same few selectors in each of its items.
const MAX_COMPILED = 100;
const WITH_ATTRIBUTE = /^(.*?)(?:@([\w:-]+))?\s*$/s;

/** `treeOf` gives nothing for a page that is not HTML. */
export function selectable(url: string, treeOf: () => Tree | undefined): Selectable {
  let compiled: BoundedCache<string, Selector> | undefined;
  let base: string | undefined;

  function find(root: Tree | Element | undefined, css: string, limit = Infinity, attribute?: string): Element[] {
    const has = (element: Element): boolean => !attribute || attributeOf(element, attribute) !== undefined;
    if (attribute && css.trim() === '' && root && isElement(root)) return [root].filter(has);
    compiled ??= new BoundedCache(MAX_COMPILED);
    const matches = compiled.get(css) ?? compileSelector(css);
    compiled.set(css, matches);
    const found: Element[] = [];
    const enter = (element: Element): boolean => {
      if (found.length >= limit) return false;
      if (element !== root && matches(element) && has(element)) found.push(element);
      return true;
    };
    if (root) walk(root, { enter });
    return found;
  }

  /** A `<meta>` has no text, so it gives its content. */
  function valueIn(element: Element, name = element.tagName === 'meta' ? 'content' : undefined): string {
    if (name === undefined) return lineText(element);
    const value = attributeOf(element, name) ?? '';
    if (name !== 'href' && name !== 'src') return value;
    base ??= baseOf(treeOf() as Tree, url);
    return absolute(value, base) ?? value;
  }

  function within(rootOf: () => Tree | Element | undefined): Selectable {
    function values(selector: string, limit?: number): string[] {
      const [, css = '', written] = WITH_ATTRIBUTE.exec(asText(selector)) ?? [];
      const attribute = written?.toLowerCase();
      return find(rootOf(), css, limit, attribute).map((element) => valueIn(element, attribute));
    }
    return {
      select: (selector) => values(selector, 1)[0],
      selectAll: (selector) => values(selector),
      each: (selector) => find(rootOf(), asText(selector)).map(matchOf),
    };
  }

  const matchOf = (element: Element): Match => ({
    ...within(() => element),
    get text() {
      return valueIn(element);
    },
  });
  return within(treeOf);
}

function asText(selector: unknown): string {
  if (typeof selector === 'string') return selector;
  throw new ShoalError('BAD_SELECTOR', 'input', "Give the selector as a string, such as '.price'.");
}
