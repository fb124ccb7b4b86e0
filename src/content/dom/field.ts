// A column that the user picks out of each page: `price=.price`, or `image=meta[property="og:image"]@content`.
import { ShoalError } from '../../base/errors.js';
import { baseOf } from './page-text.js';
import { compileSelector, findAll, type Selector } from './selector.js';
import { lineText } from './text.js';
import { absolute, attributeOf, type Element, type Tree } from './tree.js';

export type Field = Readonly<{ name: string; selector: Selector; attribute?: string }>;

const FIELD = /^\s*([\p{L}_][\p{L}\p{N}_-]*)\s*=(.+?)(?:@([\w:-]+))?\s*$/su;

export function parseField(text: string): Field {
  const [, name, selector, attribute] = FIELD.exec(text) ?? [];
  if (name === undefined || selector === undefined) {
    throw new ShoalError('BAD_SELECTOR', 'input', `"${text}" is not NAME=SELECTOR. Write it like price=.price.`);
  }
  return { name, selector: compileSelector(selector), attribute: attribute?.toLowerCase() };
}

/** Of the first element that matches. */
export function fieldValue(tree: Tree, url: string, { selector, attribute }: Field): string | undefined {
  const test: Selector = (element) =>
    selector(element) && (!attribute || attributeOf(element, attribute) !== undefined);
  const [element] = findAll(test, [tree], 1);
  return element && elementValue(element, attribute, () => baseOf(tree, url));
}

/** A `<meta>` has no text, so it gives its content. */
export function elementValue(element: Element, attribute: string | undefined, base: () => string): string {
  const name = attribute ?? (element.tagName === 'meta' ? 'content' : undefined);
  if (name === undefined) return lineText(element);
  const value = attributeOf(element, name) ?? '';
  return name === 'href' || name === 'src' ? (absolute(value, base()) ?? value) : value;
}
