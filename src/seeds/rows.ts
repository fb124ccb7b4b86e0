// Splits lines into the cells of a table (RFC 4180). It differs from a CSV library in one promise: a stray quote
// costs no row but its own, so the rest of a long file is never swallowed.
import type { Line } from '../text/lines.js';

export type Row = Readonly<{ line: Line; cells: readonly string[] }>;

// A quoted cell may hold line breaks. A quote that is still open after this much is taken to be a stray one.
const MAX_ROW_LINES = 1000;
const MAX_ROW_CHARS = 1_000_000;

/** Whether a line outside any quotes is blank or a comment. A spreadsheet's `#N/A` or `#REF!` starts no comment. */
export const isIgnored = (text: string): boolean => /^\s*(#(?!N\/A|[A-Z/0]+[!?])|\/\/\s|$)/.test(text);

export class RowSplitter {
  #open: Line[] = [];
  #openChars = 0;

  /** Without a delimiter, each line is one cell. */
  constructor(
    private readonly delimiter: string | undefined,
    private readonly onRow: (row: Row) => void,
  ) {}

  push(line: Line): void {
    if (this.#open.length === 0) {
      if (isIgnored(line.text)) return;
      if (this.delimiter === undefined || line.tooLong) this.onRow({ line, cells: [line.text] });
      else if (!line.text.includes('"')) this.onRow({ line, cells: line.text.split(this.delimiter) });
      else this.#extend(line, this.delimiter);
    } else {
      this.#extend(line, this.delimiter as string);
    }
  }

  end(): void {
    while (this.#open.length > 0) this.#giveUpQuote();
  }

  #extend(line: Line, delimiter: string): void {
    this.#open.push(line);
    this.#openChars += line.text.length;
    const cells = line.text.includes('"') ? cellsOf(this.#open.map(({ text }) => text).join('\n'), delimiter) : 'open';
    if (Array.isArray(cells)) this.onRow({ line: this.#close()[0] as Line, cells });
    else if (cells === 'stray' || this.#open.length > MAX_ROW_LINES || this.#openChars > MAX_ROW_CHARS) {
      this.#giveUpQuote();
    }
  }

  #giveUpQuote(): void {
    const [line, ...later] = this.#close() as [Line, ...Line[]];
    this.onRow({ line, cells: line.text.split(this.delimiter as string) });
    for (const next of later) this.push(next);
  }

  #close(): Line[] {
    this.#openChars = 0;
    return this.#open.splice(0);
  }
}

/** `open`: the text ends inside quotes. `stray`: a closing quote is not at the end of its cell. */
function cellsOf(text: string, delimiter: string): string[] | 'open' | 'stray' {
  const cells: string[] = [];
  const skipSpaces = (from: number): number => {
    let at = from;
    while (text[at] === ' ' && delimiter !== ' ') at++;
    return at;
  };
  for (let start = 0; start <= text.length; ) {
    const quote = skipSpaces(start);
    let end: number;
    if (text[quote] === '"') {
      let close = text.indexOf('"', quote + 1);
      while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
      if (close < 0) return 'open';
      end = skipSpaces(close + 1);
      if (end < text.length && text[end] !== delimiter) return 'stray';
      cells.push(text.slice(quote + 1, close).replaceAll('""', '"'));
    } else {
      end = text.indexOf(delimiter, start);
      if (end < 0) end = text.length;
      cells.push(text.slice(start, end));
    }
    start = end + 1;
  }
  return cells;
}
