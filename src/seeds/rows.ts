// Splits lines into the cells of a table (RFC 4180). The CSV parser gets one row at a time, so that a stray quote
// costs no row but its own, and the rest of a long file is never swallowed.
import { createRequire } from 'node:module';
import type { Line } from '../text/lines.js';

type Papa = typeof import('papaparse');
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
    if (this.#open.length > 0) this.#extend(line, this.delimiter as string);
    else if (isIgnored(line.text)) return;
    else if (this.delimiter === undefined || line.tooLong) this.onRow({ line, cells: [line.text] });
    else if (line.text.includes('"')) this.#extend(line, this.delimiter);
    else this.onRow({ line, cells: line.text.split(this.delimiter) });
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

// Loaded at the first quote, which most seed files lack.
let papa: Papa | undefined;

/** `open`: the text ends inside quotes. `stray`: a closing quote is not at the end of its cell. */
function cellsOf(text: string, delimiter: string): string[] | 'open' | 'stray' {
  papa ??= createRequire(import.meta.url)('papaparse') as Papa;
  // The parser knows a quote only at the very start of its cell, and people type a space first.
  const tight = text.replace(/ +"?/g, (run, at) =>
    run.endsWith('"') && (at === 0 || text[at - 1] === delimiter) ? '"' : run,
  );
  const { data, errors } = papa.parse<string[]>(tight.replace(/" +$/, '"'), { delimiter, newline: '\n' });
  if (errors.length === 0 && data.length === 1) return data[0] as string[];
  return errors[0]?.code === 'MissingQuotes' ? 'open' : 'stray';
}
