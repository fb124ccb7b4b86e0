// `select`, `selectAll` and `each`, for a plugin's page and for the library's. They read as --field and --each do.
import { BoundedCache } from '../base/bounded-cache.js';
import { ShoalError } from '../base/errors.js';
import { elementValue } from '../content/dom/element-value.js';
import { baseOf } from '../content/dom/page-text.js';
import { compileSelector, compileWithin, findEvery, type Search } from '../content/dom/selector.js';
import { attributeOf, type Element, isElement, type Tree } from '../content/dom/tree.js';
import type { Match, Selectable } from './hooks.js';

// A listing asks for the same few selectors in each of its items.
const MAX_COMPILED = 100;
const WITH_ATTRIBUTE = /^(.*?)(?:@([\w:-]+))?$/s;

/** `treeOf` gives nothing for a page that is not HTML. */
export function selectable(url: string, treeOf: () => Tree | undefined): Selectable {
  let compiled: BoundedCache<string, Search> | undefined;
  let base: string | undefined;

  function find(root: Tree | Element | undefined, css: string, limit?: number, attribute?: string): Element[] {
    compiled ??= new BoundedCache(MAX_COMPILED);
    const isWithin = root !== undefined && isElement(root);
    const key = `${isWithin} ${css}`;
    const search = compiled.get(key) ?? (isWithin ? compileWithin(css) : inWholePage(css));
    compiled.set(key, search);
    if (!root) return [];
    const { test, roots } = search(root);
    const has = (element: Element): boolean => !attribute || attributeOf(element, attribute) !== undefined;
    return findEvery({ test: (element) => test(element) && has(element), roots }, limit);
  }

  function pageBase(): string {
    base ??= baseOf(treeOf() as Tree, url);
    return base;
  }

  function within(rootOf: () => Tree | Element | undefined): Selectable {
    function values(selector: string, limit?: number): string[] {
      const [, css = '', written] = WITH_ATTRIBUTE.exec(asText(selector).trim()) ?? [];
      const attribute = written?.toLowerCase();
      const found = find(rootOf(), attribute && css === '' ? ':scope' : css, limit, attribute);
      return found.map((element) => elementValue(element, attribute, pageBase));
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
      return elementValue(element, undefined, pageBase);
    },
  });
  return within(treeOf);
}

function inWholePage(css: string): Search {
  const test = compileSelector(css);
  return (root) => ({ test, roots: [root] });
}

function asText(selector: unknown): string {
  if (typeof selector === 'string') return selector;
  throw new ShoalError('BAD_SELECTOR', 'input', "Give the selector as a string, such as '.price'.");
}
