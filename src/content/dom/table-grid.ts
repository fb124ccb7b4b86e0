// A table's cells by row and column, with spans undone.
import { attributeOf, type Element, isElement } from './tree.js';

// A span is only a number, so without a ceiling a small page could ask for a huge grid. Later spans count as 1.
const MAX_SPANNED_COLUMNS = 64;

const childrenNamed = (parent: Element, ...names: string[]): Element[] =>
  parent.childNodes.filter(isElement).filter(({ tagName }) => names.includes(tagName));

/** A place that a span covers is `undefined`. */
export function gridOf(table: Element, skip: (element: Element) => boolean): (Element | undefined)[][] {
  const rows = childrenNamed(table, 'thead', 'tbody', 'tfoot').flatMap((group) => childrenNamed(group, 'tr'));
  const coveredUntil: number[] = [];
  const grid = rows.map((row, at) => {
    const places: (Element | undefined)[] = [];
    for (const cell of childrenNamed(row, 'td', 'th')) {
      while ((coveredUntil[places.length] ?? 0) > at) places.push(undefined);
      const first = places.length;
      places.push(cell);
      const end = Math.min(first + spanOf(cell, 'colspan'), MAX_SPANNED_COLUMNS);
      for (let column = first; column < end; column++) {
        coveredUntil[column] = at + spanOf(cell, 'rowspan');
        if (column > first) places.push(undefined);
      }
    }
    return skip(row) ? [] : places;
  });
  return grid.filter((places) => places.length > 0);
}

function spanOf(cell: Element, name: string): number {
  return Math.max(1, Number.parseInt(attributeOf(cell, name) ?? '', 10) || 1);
}
