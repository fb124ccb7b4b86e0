// A `<table>` as a table where it holds data, and as its cells' blocks where it only lays a page out.
import { type Block, type Row, runsOf } from './blocks.js';
import { elementsIn } from './siblings.js';
import { attributeOf, type Element } from './tree.js';
import { isDecoration } from './unseen.js';

// A span is only a number, so without a ceiling a small page could ask for a huge grid. Later spans count as 1.
const MAX_SPANNED_COLUMNS = 64;
// Nor may a table's spans cover more places than this for each of its cells, beyond a first allowance.
const PLACES_PER_CELL = 4;
const FIRST_PLACES = 256;
const EMPTY: readonly Block[] = [];

const childrenNamed = (parent: Element, ...names: string[]): Element[] =>
  elementsIn(parent).filter(({ tagName }) => names.includes(tagName));

export function tableBlocks(
  table: Element,
  skip: (element: Element) => boolean,
  read: (part: Element) => Block[],
): Block[] {
  const blocksOf = (part?: Element): readonly Block[] => (part === undefined || skip(part) ? EMPTY : read(part));
  const caption = childrenNamed(table, 'caption').flatMap(blocksOf);
  let hasHead: boolean | undefined;
  const filled = gridOf(table, skip).flatMap((cells) => {
    const row = cells.map(blocksOf);
    if (row.every((blocks) => blocks.length === 0)) return [];
    const isInHead = cells.some(
      (cell) => cell?.parentNode && 'parentNode' in cell.parentNode && cell.parentNode.parentNode?.nodeName === 'thead',
    );
    hasHead ??= isInHead || cells.every((cell, at) => cell?.tagName !== 'td' || row[at]?.length === 0);
    return [isNumberedCode(row) ? row.slice(1) : row];
  });
  const rows = withoutEmptyColumns(filled);
  if (attributeOf(table, 'role') === 'presentation' || !holdsData(rows, hasHead === true))
    return [...caption, ...rows.flatMap(laidOut)];
  return [...caption, { kind: 'table', rows, hasHead: hasHead === true }];
}

/** With spans undone. A place that a span covers is `undefined`. */
function gridOf(table: Element, skip: (element: Element) => boolean): (Element | undefined)[][] {
  const groups = childrenNamed(table, 'thead', 'tbody', 'tfoot').filter((group) => !skip(group));
  let room = FIRST_PLACES;
  return groups.flatMap((group) => {
    const coveredUntil: number[] = [];
    return childrenNamed(group, 'tr').map((row, at) => {
      const places: (Element | undefined)[] = [];
      for (const cell of childrenNamed(row, 'td', 'th')) {
        if (isDecoration(cell)) continue;
        room += PLACES_PER_CELL;
        for (; room > 0 && (coveredUntil[places.length] ?? 0) > at; room--) places.push(undefined);
        const first = places.length;
        places.push(cell);
        const end = Math.min(first + spanOf(cell, 'colspan'), first + room + 1, MAX_SPANNED_COLUMNS);
        room -= Math.max(0, end - first - 1);
        for (let column = first; column < end; column++) {
          coveredUntil[column] = at + spanOf(cell, 'rowspan');
          if (column > first) places.push(undefined);
        }
      }
      return skip(row) ? [] : places;
    });
  });
}

function spanOf(cell: Element, name: string): number {
  return Math.max(1, Number.parseInt(attributeOf(cell, name) ?? '', 10) || 1);
}

/** A gutter that no class names: as many numbers, counting up, as the code beside it has lines. */
function isNumberedCode(row: Row): boolean {
  const code = row[1]?.[0];
  if (row.length !== 2 || code?.kind !== 'code' || !row[0]?.every((block) => 'text' in block || 'runs' in block))
    return false;
  const numbers = runsOf(row[0], ' ')
    .map(({ text }) => text)
    .join('')
    .trim()
    .split(/\s+/)
    .map(Number);
  const isSure = numbers.length > 1 || row[0][0]?.kind === 'code';
  return (
    isSure &&
    numbers.length === code.text.split('\n').length &&
    numbers.every((number, at) => number === (numbers[0] as number) + at)
  );
}

function withoutEmptyColumns(rows: readonly Row[]): Row[] {
  const used = new Set<number>();
  for (const row of rows) for (const [column, blocks] of row.entries()) if (blocks.length > 0) used.add(column);
  return rows.map((row) => row.filter((_, column) => used.has(column)));
}

const isLayoutSign = (block: Block): boolean =>
  block.kind === 'table' || (block.kind === 'heading' && block.level <= 3);
const isPhrase = (blocks: readonly Block[]): boolean =>
  blocks.length <= 1 && blocks.every(({ kind }) => kind === 'paragraph');

function holdsData(rows: readonly Row[], hasHead: boolean): boolean {
  // One column is a table only under a head, and not where that names a listing's file.
  const isListing = rows.length === 2 && rows[1]?.[0]?.[0]?.kind === 'code';
  if (rows.every((row) => row.length < 2) && (!hasHead || rows.length < 2 || isListing)) return false;
  if (rows.length === 1) return rows.every((row) => row.every(isPhrase));
  return !rows.slice(hasHead ? 1 : 0).some((row) => row.some((blocks) => blocks.some(isLayoutSign)));
}

/** Phrases that stood side by side stay on one line. */
function laidOut(row: Row): Block[] {
  return row.length > 1 && row.every(isPhrase) ? [{ kind: 'paragraph', runs: runsOf(row.flat(), ' ') }] : row.flat();
}
