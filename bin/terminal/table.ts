// Lists and fields: aligned and coloured for a terminal, and for a pipe tab-separated, whole and without a heading.
import { clean, fit, formatCount, jsonLine, widthOf } from '../../src/text/display.js';
import type { Call } from './command.js';
import type { Colour, Style } from './style.js';

export type Column<Row> = Readonly<{
  title: string;
  value(row: Row): string | number | undefined;
  /** Makes it a column of numbers, and says how a terminal shows one. A pipe gets the digits. */
  format?(amount: number): string;
  colour?(row: Row): Colour | undefined;
}>;

export type Field = readonly [name: string, value: string | number | undefined, colour?: Colour];

// A list can be endless, so its first rows set the widths. A longer cell pushes its row's others aside, uncut.
const SAMPLE_ROWS = 200;
const MAX_COLUMN_WIDTH = 60;
const MIN_LAST_WIDTH = 30;
const GAP = '  ';

export function tableLines<Row>(columns: readonly Column<Row>[], rows: readonly Row[], style: Style): string[] {
  const { heading, lineOf } = layOut(columns, rows, style);
  return [...heading, ...rows.map(lineOf)];
}

/** Prints a table or, with --json, JSON Lines. Resolves with the number of rows. */
export async function printList<Row>(
  { out, json }: Pick<Call, 'out' | 'json'>,
  rows: AsyncIterable<Row> | Iterable<Row>,
  columns: readonly Column<Row>[],
  toJson: (row: Row) => unknown,
): Promise<number> {
  let count = 0;
  async function* pieces(): AsyncIterable<string> {
    let layout: Layout<Row> | undefined;
    for await (const batch of batchesOf(rows)) {
      count += batch.length;
      if (json) {
        yield batch.map((row) => jsonLine(toJson(row))).join('');
        continue;
      }
      const isFirst = layout === undefined;
      layout ??= layOut(columns, batch, out);
      yield `${[...(isFirst ? layout.heading : []), ...batch.map(layout.lineOf)].join('\n')}\n`;
    }
  }
  await out.writeAll(pieces());
  return count;
}

/** A name and a value on each line. A field without a value is left out. */
export function fieldLines(fields: readonly Field[], style: Style): string[] {
  const present = fields.filter(([, value]) => value !== undefined && value !== '');
  const nameWidth = Math.max(0, ...present.map(([name]) => name.length));
  return present.map(([name, value, colour]) => {
    if (!style.isTerminal) return `${name}\t${clean(String(value))}`;
    const text = typeof value === 'number' ? formatCount(value) : clean(String(value));
    return style.paint('dim', name.padEnd(nameWidth)) + GAP + style.paint(colour, text);
  });
}

async function* batchesOf<Row>(rows: AsyncIterable<Row> | Iterable<Row>): AsyncIterable<Row[]> {
  const batch: Row[] = [];
  try {
    for await (const row of rows) {
      if (batch.push(row) === SAMPLE_ROWS) yield batch.splice(0);
    }
  } finally {
    // The rows that came before an error are still worth printing.
    if (batch.length > 0) yield batch;
  }
}

type Layout<Row> = Readonly<{ heading: readonly string[]; lineOf(row: Row): string }>;

function layOut<Row>(columns: readonly Column<Row>[], sample: readonly Row[], style: Style): Layout<Row> {
  const cellsOf = (row: Row): string[] =>
    columns.map((column) => {
      const value = column.value(row) ?? '';
      return style.isTerminal && column.format && typeof value === 'number' ? column.format(value) : clean(`${value}`);
    });
  if (!style.isTerminal) return { heading: [], lineOf: (row) => cellsOf(row).join('\t') };

  const titles = columns.map(({ title }) => title);
  const sampled = [titles, ...sample.map(cellsOf)];
  const widths = columns.map((_, at) =>
    Math.min(MAX_COLUMN_WIDTH, Math.max(...sampled.map((cells) => widthOf(cells[at] ?? '')))),
  );
  function join(cells: readonly string[], colourAt: (at: number) => Colour | undefined): string {
    let used = 0;
    const shown = cells.map((cell, at) => {
      const padding = ' '.repeat(Math.max(0, (widths[at] ?? 0) - widthOf(cell)));
      const room = Math.max(MIN_LAST_WIDTH, style.width - used);
      used += widthOf(cell) + padding.length + GAP.length;
      if (columns[at]?.format) return padding + style.paint(colourAt(at), cell);
      return style.paint(colourAt(at), at === cells.length - 1 ? fit(cell, room) : cell) + padding;
    });
    return shown.join(GAP).trimEnd();
  }
  return {
    heading: [join(titles, () => 'bold')],
    lineOf: (row) => join(cellsOf(row), (at) => columns[at]?.colour?.(row)),
  };
}
