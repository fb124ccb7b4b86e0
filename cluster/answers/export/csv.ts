// RFC 4180. Invariant: a spreadsheet reads no cell as a formula.
import type { Rows } from '../sql/session.js';

// Excel reads a file without it in the system's legacy charset.
const BYTE_ORDER_MARK = '\ufeff';
// Excel's cells hold 32,767 characters, and a longer one spills into a new row.
const MAX_CELL_CHARS = 32_000;
// Where the list separator is a semicolon, a spreadsheet starts a cell after each one, quoted or not.
const FORMULA_START = /(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they stop importers and steer terminals
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

// A semicolon or a tab would part cells in some spreadsheets, and some readers trim spaces.
const NEEDS_QUOTES = /[",;\t\r\n\ufeff]|^ | $/;

export async function* csvOf(batches: AsyncIterable<Rows>, mark = BYTE_ORDER_MARK): AsyncIterable<string> {
  let isFirst = true;
  for await (const { names, rows } of batches) {
    yield (isFirst ? mark + csvLine(names) : '') + rows.map(csvLine).join('');
    isFirst = false;
  }
}

export const csvLine = (values: readonly unknown[]): string => `${values.map(cellOf).join(',')}\r\n`;

/** A nested value is JSON, and an unknown one is empty. */
export function plainText(value: unknown): string {
  if (value instanceof Date) return value.toJSON() ?? '';
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}

function cellOf(value: unknown): string {
  if (value === null || typeof value === 'number' || typeof value === 'boolean') return plainText(value);
  const clean = plainText(value).replace(CONTROLS, '\ufffd');
  const text = (/^-\d+(?:\.\d+)?$/.test(clean) ? clean : clean.replace(FORMULA_START, "$1'")).slice(0, MAX_CELL_CHARS);
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
