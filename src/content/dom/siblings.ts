// An element's place among its siblings. It is noted for all of them at once, or a long row would cost its square.
import { type Element, isElement } from './tree.js';

/** `alike` are the siblings with the same tag. */
type Place = Readonly<{ all: readonly Element[]; at: number; alike: readonly Element[]; alikeAt: number }>;

const places = new WeakMap<Element, Place>();

export function placeOf(element: Element): Place {
  if (!places.has(element)) {
    const all = element.parentNode?.childNodes.filter(isElement) ?? [element];
    const byTag = new Map<string, Element[]>();
    for (const [at, sibling] of all.entries()) {
      const alike = byTag.get(sibling.tagName) ?? [];
      byTag.set(sibling.tagName, alike);
      places.set(sibling, { all, at, alike, alikeAt: alike.push(sibling) - 1 });
    }
  }
  return places.get(element) as Place;
}

/** `steps` is 1 for the next element, and -1 for the one before. */
export function siblingOf(element: Element, steps: number): Element | undefined {
  const { all, at } = placeOf(element);
  return all[at + steps];
}

export const elementsIn = (parent: Element): Element[] => parent.childNodes.filter(isElement);
