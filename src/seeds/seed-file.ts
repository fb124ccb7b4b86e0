// Streams the seeds out of a list or a table: bytes → text → lines → rows → URLs. Memory holds the sample from which
// the layout is told, and after that one chunk's worth, however long the file is.
import { type Line, splitLines } from '../text/lines.js';
import { openFile, textOf } from '../text/text-file.js';
import { MAX_BATCH_SEEDS } from './batches.js';
import { seedsIn } from './cell.js';
import { type Layout, layoutOf } from './layout.js';
import { isIgnored, type Row, RowSplitter } from './rows.js';
import { type Judged, printable } from './seed-url.js';

/** `text` is safe to print: it is short, and any login in it is masked. */
type OnBadLine = (line: number, text: string, why: string) => void;

const SAMPLE_LINES = 200;
// Room for a wide export's row; a file with no line ends at all costs no more memory than this.
const MAX_LINE_CHARS = 100_000;

export async function openSeedFile(path: string): Promise<AsyncIterable<Buffer>> {
  return path === '-' ? process.stdin : openFile(path, `The seed file ${path}`);
}

/** Yields the URLs in the file's order, repeats included. Throws only if the file as a whole cannot be read. */
export async function* readSeeds(source: AsyncIterable<Buffer>, onBadLine: OnBadLine): AsyncIterable<string[]> {
  const seeds: string[] = [];
  const sample: Line[] = [];
  let declared: string | undefined;
  let splitter: RowSplitter | undefined;

  function startReading(): RowSplitter {
    const layout = layoutOf(sample, declared);
    const started = new RowSplitter(layout.delimiter, (row) => {
      for (const { url, why } of seedsOfRow(row, layout)) {
        if (url !== undefined) seeds.push(url);
        else if (!isHeading(row, layout))
          onBadLine(row.line.number, printable(cellOf(row, layout) || row.line.text), why);
      }
    });
    for (const line of sample) started.push(line);
    return started;
  }

  for await (const lines of splitLines(textOf(source, 'The seed file'), MAX_LINE_CHARS)) {
    for (const line of lines) {
      if (splitter !== undefined) splitter.push(line);
      else if (sample.length === 0 && SEP_LINE.test(line.text)) declared = SEP_LINE.exec(line.text)?.[1];
      else if (sample.length > 0 || !isIgnored(line.text)) sample.push(line);
      if (splitter === undefined && sample.length === SAMPLE_LINES) splitter = startReading();
      while (seeds.length >= MAX_BATCH_SEEDS) yield seeds.splice(0, MAX_BATCH_SEEDS);
    }
  }
  (splitter ?? startReading()).end();
  while (seeds.length > 0) yield seeds.splice(0, MAX_BATCH_SEEDS);
}

// Excel's way to name the delimiter.
const SEP_LINE = /^"?sep=(.)"?[\s,;]*$/i;

const cellOf = (row: Row, layout: Layout): string => row.cells[layout.column]?.trim() ?? '';

/** The header, a title above it, or the header again where two files were joined. */
function isHeading(row: Row, layout: Layout): boolean {
  const { header } = layout;
  return (
    header !== undefined && (row.line.number <= header.line.number || cellOf(row, layout) === cellOf(header, layout))
  );
}

function seedsOfRow(row: Row, layout: Layout): Judged[] {
  const { delimiter, column, width } = layout;
  if (row.line.tooLong) return [{ why: `it is longer than ${MAX_LINE_CHARS} characters. Put one URL on each line.` }];
  if (row.cells.every((cell) => /^[\s,;"]*$/.test(cell))) return [];
  const cell = cellOf(row, layout);
  if (cell === '') return [{ why: `it has nothing in column ${column + 1}, which holds the URLs.` }];
  if (cell.includes('\ufffd')) return [{ why: 'it has a letter in another encoding. Save the file as UTF-8.' }];
  if (width !== undefined && row.cells.slice(width).some((extra) => extra.trim() !== '') && mayBeCut(row, column)) {
    return [
      { why: `it has more cells than the header. If the "${delimiter}" is part of the URL, put the URL in quotes.` },
    ];
  }
  return seedsIn(cell, delimiter !== undefined);
}

/** Whether the next cell could be the rest of an unquoted URL. */
function mayBeCut({ line, cells }: Row, column: number): boolean {
  const url = cells[column] as string;
  return /[^/]\/[^/]+$/.test(url) && /^\S+$/.test(cells[column + 1] ?? '') && !line.text.includes(`"${url}"`);
}
