// Tells from a seed file's first lines whether it is a list or a table, and which column holds the URLs.
// The hard part is that commas and semicolons are legal in URLs: a list must never be cut at one.
import { ShoalError } from '../base/errors.js';
import type { Line } from '../text/lines.js';
import { seedLikeness } from './cell.js';
import { type Row, RowSplitter } from './rows.js';
import { printable } from './seed-url.js';

export type Layout = Readonly<{
  /** Absent for a plain list. */
  delimiter?: string;
  column: number;
  /** What stands above it is a title, and no fault. */
  header?: Row;
  /** How many cells a row should have; known only under a header. */
  width?: number;
}>;

type Table = Layout & Readonly<{ delimiter: string; rows: readonly Row[]; score: number }>;

const DELIMITERS = ['\t', ',', ';', '|'];
const HEADINGS =
  /(^|[^a-z])(ur[li]|link|href|loc|address|web ?site|site|domain|host(name)?|(home|web)?page|seed)(e?s)?([^a-z]|$)/;
// Exports often have several columns of URLs; these are about some other page than the row's own.
const SIDE_HEADINGS = /refer|source|from|parent|image|logo|icon|thumb|redirect|canonical|mail|(^|[^a-z])ip([^a-z]|$)/;

/** `declared` is the delimiter of a `sep=` line. */
export function layoutOf(sample: readonly Line[], declared?: string): Layout {
  const lines = rowsOf(sample, undefined);
  if (/^\s*(<\?xml|<!doctype|<html|\{\s*($|")|\[\s*($|["{]))/i.test(lines[0]?.line.text ?? '')) {
    const message = 'The seed file is HTML, XML or JSON. Give one URL a line, or a CSV file with a column of URLs.';
    throw new ShoalError('BAD_SEED_FILE', 'input', message);
  }
  const list: Layout = { column: 0, header: namedHeader(lines, 0) };
  const tables = (declared === undefined ? DELIMITERS : [declared])
    .flatMap((delimiter) => tableOf(sample, delimiter) ?? [])
    .sort(
      (a, b) => Number(hasNamedColumns(b)) - Number(hasNamedColumns(a)) || b.score - a.score || reach(a) - reach(b),
    );
  if (declared !== undefined) return tables[0] ?? { ...list, delimiter: declared };
  const seedLines = lines.filter(({ line }) => seedLikeness(line.text) > 0).length;
  return tables.find((table) => isTable(table, list, seedLines)) ?? list;
}

function rowsOf(sample: readonly Line[], delimiter: string | undefined): Row[] {
  const rows: Row[] = [];
  const splitter = new RowSplitter(delimiter, (row) => rows.push(row));
  for (const line of sample) splitter.push(line);
  splitter.end();
  return rows;
}

/** The best reading of the sample with this delimiter, if any row has both a seed and a second cell. */
function tableOf(sample: readonly Line[], delimiter: string): Table | undefined {
  const all = rowsOf(sample, delimiter);
  const scores: number[] = [];
  for (const { cells } of all.filter((row) => row.cells.length > 1)) {
    for (const [column, cell] of cells.entries()) scores[column] = (scores[column] ?? 0) + seedLikeness(cell);
  }
  const [best] = scores
    .flatMap((score, column) => (score === 0 ? [] : [{ column, score, header: namedHeader(all, column) }]))
    .map((choice) => ({ ...choice, rank: headingRank(choice.header?.cells[choice.column] ?? '') }))
    .sort((a, b) => b.rank - a.rank || b.score - a.score);
  if (best === undefined) return undefined;
  const { column, score } = best;
  const rows = all.filter(({ cells }) => seedLikeness(cells[column] ?? '') > 0);
  const header = best.header ?? unnamedHeader(all[all.indexOf(rows[0] as Row) - 1], column);
  const narrowest = Math.min(...rows.map(({ cells }) => cells.length));
  return { delimiter, column, header, width: header && Math.max(header.cells.length, narrowest), rows, score };
}

function headingRank(cell: string): number {
  const heading = cell
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .trim();
  if (heading.length > 40 || !HEADINGS.test(heading) || /[/:.]\S/.test(heading)) return 0;
  if (SIDE_HEADINGS.test(heading)) return 1;
  if (/^(urls?|address)$/.test(heading)) return 4;
  return /ur[li]|web ?site|homepage|^[a-z]+$/.test(heading) ? 3 : 2;
}

/** The last row above the seeds that calls this column something like "URL". A title may do so too. */
function namedHeader(rows: readonly Row[], column: number): Row | undefined {
  const first = rows.findIndex(({ cells }) => seedLikeness(cells[column] ?? '') > 0);
  return rows.slice(0, first < 0 ? 1 : first).findLast(({ cells }) => headingRank(cells[column] ?? '') > 0);
}

/** A row of words just above the first seed, in whatever language. */
function unnamedHeader(row: Row | undefined, column: number): Row | undefined {
  const isWords = row?.cells.every((cell) => !/^\s*\d|[/:@]/.test(cell));
  return isWords && row !== undefined && row.cells.length > 1 && row.cells[column]?.trim() ? row : undefined;
}

const hasNamedColumns = ({ header }: Table): boolean => (header?.cells.length ?? 0) > 1;

/** Of two delimiters in every row, the one that ends the URL is meant, and the other is in some text. No URL has a tab. */
function reach({ delimiter, column, rows }: Table): number {
  return delimiter === '\t' ? 0 : rows.reduce((chars, { cells }) => chars + (cells[column] ?? '').length, 0);
}

function isTable(table: Table, list: Layout, seedLines: number): boolean {
  const { delimiter, column, rows } = table;
  const split = rows.filter(({ cells }) => cells.length > 1);
  // A title with a comma in it can pass for a header, so any heading but "URL" must be borne out by the rows.
  const isSure = /^\s*urls?\s*$/i.test(table.header?.cells[column] ?? '');
  if (hasNamedColumns(table) && (isSure || split.length * 2 > rows.length)) return true;
  if (split.length * 2 <= Math.max(rows.length, seedLines)) return false;
  // Seeds side by side are a list all the same. A bare name beside a whole URL is that URL's label.
  const onlySeeds = ({ cells }: Row): boolean => new Set(cells.map(seedLikeness)).size === 1;
  if (split.every(onlySeeds)) return false;
  if (column > 0 || delimiter === '\t') return true;

  const plain = split.filter((row) => plainlySplit(row, delimiter));
  if (split.length < rows.length) return plain.length === split.length;
  if (plain.length > 0) return true;
  const isRagged = split.some(({ cells }) => cells.length !== split[0]?.cells.length);
  if (split.length === 1 || isRagged || list.header !== undefined || split.some(goesOnAsUrl)) return false;
  const { number, text } = (split[0] as Row).line;
  const doubt = `Line ${number} of the seed file (${printable(text)}) may be one URL, or columns parted by "${delimiter}"`;
  const remedy = `Add a first line: "url" to keep the lines whole, or "url${delimiter}other" to take the first column`;
  throw new ShoalError('BAD_SEED_FILE', 'input', `${doubt}. ${remedy}.`);
}

/** Whether the line would be a very odd URL: it has quotes or spaces, or the delimiter follows a host or a folder. */
function plainlySplit({ line, cells }: Row, delimiter: string): boolean {
  const text = line.text.trim();
  const url = (cells[0] ?? '').trim();
  const hasEnded = /^(https?:\/\/)?[^/]*$|^[^?]*(\/|\.html?|\.pdf)$/i.test(url);
  return hasEnded || /["\s]/.test(text.replace(/\s#.*/, '')) || text.endsWith(delimiter);
}

/** Whether the delimiter stands where URLs have them: in a query, a map position, a path's parameters or a slug. */
function goesOnAsUrl({ cells: [url = '', ...rest] }: Row): boolean {
  return /[=@][^/]*$/.test(url) || rest.some((cell) => /^[_%]|[=&]|[a-z]\/|\/[a-z]|\.[a-z]{3,4}$/i.test(cell));
}
