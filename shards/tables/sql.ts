// The SQL that follows from the tables' description.
import { literal } from './duck.js';
import { TABLES, type TableName } from './schema.js';

/** Selects a table's rows from files of the lines that rows.ts writes. */
export function fromLines(table: TableName, paths: readonly string[]): string {
  const columns = Object.entries<{ type: string }>(TABLES[table].columns);
  const types = columns.map(([, { type }], at) => `c${at}: '${type === 'BLOB' ? 'VARCHAR' : type}'`);
  const values = columns.map(([name, { type }], at) => `${type === 'BLOB' ? 'from_base64' : ''}(c${at}) AS "${name}"`);
  return `SELECT id, ${values} FROM read_json([${paths.map(literal)}], format = 'newline_delimited',
    columns = {id: 'BIGINT', ${types}})`;
}
