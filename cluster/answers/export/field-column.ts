// A `--field` on its way through DuckDB. It is kept as JSON, since only its last value settles its type in Parquet.
import type { Column } from '../sql/columns.js';
import type { Field } from './plan.js';

// DuckDB takes half of a surrogate pair for no JSON, and JSON.stringify escapes no other surrogates.
const HALF_PAIR = /\\(?:\\|ud[89a-f]..)/g;

export class FieldColumn {
  readonly #types = new Set<string>();

  constructor(private readonly field: Field) {}

  /** The text to store for a value. */
  cellOf(value: unknown): string | undefined {
    if (value === null || value === undefined) return undefined;
    for (const item of this.field.isList ? (value as unknown[]) : [value])
      if (item !== null) this.#types.add(typeOf(item));
    return JSON.stringify(value).replace(HALF_PAIR, (found) => (found.length === 2 ? found : '\\ufffd'));
  }

  /** Once all is stored. `cell` is SQL. A column of mixed values is text, with objects as JSON. */
  column(cell: string, format: string): Column {
    const { name, isList } = this.field;
    if (format !== 'parquet') return { name, type: 'JSON', value: cell };
    const types = [...this.#types].sort().join();
    const type = types === 'BIGINT,DOUBLE' ? 'DOUBLE' : this.#types.size === 1 ? types : 'VARCHAR';
    return {
      name,
      type: isList ? `${type}[]` : type,
      value: `json_extract_string(${cell}, '${isList ? '$[*]' : '$'}')`,
    };
  }
}

function typeOf(value: unknown): string {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'BIGINT' : 'DOUBLE';
  return typeof value === 'boolean' ? 'BOOLEAN' : 'VARCHAR';
}
