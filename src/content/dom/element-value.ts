// The value that a user's selector picks out of an element: its text, or an attribute.
import { lineText } from './text.js';
import { absolute, attributeOf, type Element } from './tree.js';

/** A `<meta>` has no text, so it gives its content. */
export function elementValue(element: Element, attribute: string | undefined, base: () => string): string {
  const name = attribute ?? (element.tagName === 'meta' ? 'content' : undefined);
  if (name === undefined) return lineText(element);
  const value = attributeOf(element, name) ?? '';
  return name === 'href' || name === 'src' ? (absolute(value, base()) ?? value) : value;
}
