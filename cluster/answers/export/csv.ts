// RFC 4180. Invariant: a spreadsheet reads no cell as a formula.
import Papa from 'papaparse';
import { batchedLines, type Row, type Table } from './table.js';

// Excel reads a file without it in the system's legacy charset.
const BYTE_ORDER_MARK = '\ufeff';
// Excel's cells hold 32,767 characters, and a longer one spills into a new row.
const MAX_CELL_CHARS = 32_000;
// Where the list separator is a semicolon, a spreadsheet starts a cell after each one, quoted or not.
const FORMULA_START = /(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they stop importers and steer terminals
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

export function csvOf({ columns, rows }: Table): AsyncIterable<string> {
  const names = Object.keys(columns);
  return batchedLines(BYTE_ORDER_MARK + csvLine(names), rows, (row) => csvLine(names.map((name) => row[name])));
}

export function csvLine(values: readonly Row[string][]): string {
  return `${Papa.unparse([values.map(cellText)], { quotes: (text: string) => /[;\t]/.test(text) })}\r\n`;
}

function cellText(value: Row[string]): string {
  if (value === undefined) return '';
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  const whole = typeof value === 'string' ? value : JSON.stringify(value);
  const clean = whole.replace(CONTROLS, '\ufffd');
  return (/^-\d+(?:\.\d+)?$/.test(clean) ? clean : clean.replace(FORMULA_START, "$1'")).slice(0, MAX_CELL_CHARS);
}
