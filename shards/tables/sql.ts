// The SQL that follows from the tables' description and a manifest.
import { hash } from 'node:crypto';
import type { TableFile, TablesManifest } from '../../proto/generated/shoal/v1/tables.js';
import { VERSION } from '../../src/base/version.js';
import { EXTRACTOR_VERSION } from '../../src/content/read/version.js';
import { literal } from './duck.js';
import { HEAVY_COLUMNS, TABLES, type TableName } from './schema.js';

/**
 * What a row of `urls` has beside its columns, for the next update. A stamp is a hash of what its rows were made from.
 * `unread` is set where the copy could not be read: its body is `lost` or `damaged`, or just its `head` is wanting.
 */
export type Provenance = {
  record_stamp: number;
  content_id?: number | null;
  content_stamp?: number | null;
  links_id?: number | null;
  links_stamp?: number | null;
  unread?: 'lost' | 'damaged' | 'head' | null;
};
export const PROVENANCE: Readonly<Record<keyof Provenance, string>> = {
  record_stamp: 'BIGINT',
  content_id: 'BIGINT',
  content_stamp: 'BIGINT',
  links_id: 'BIGINT',
  links_stamp: 'BIGINT',
  unread: 'VARCHAR',
};

/** Differs wherever the same store would give other tables. */
export const SCHEMA = hash('sha1', JSON.stringify([TABLES, HEAVY_COLUMNS, PROVENANCE, EXTRACTOR_VERSION, VERSION]));

const columnsOf = (table: TableName) => Object.entries<{ type: string }>(TABLES[table].columns);
const hiddenOf = (table: TableName) => Object.entries({ id: 'BIGINT', ...(table === 'urls' ? PROVENANCE : {}) });

export function namesOf(table: TableName, isLight = false): string[] {
  const heavy = (isLight && HEAVY_COLUMNS[table]) || [];
  return columnsOf(table).flatMap(([name]) => (heavy.includes(name) ? [] : `"${name}"`));
}

/** Selects a table's rows from a file of the lines that rows.ts writes. */
export function fromLines(table: TableName, path: string, maxLineBytes: number): string {
  const [hidden, columns] = [hiddenOf(table), columnsOf(table)];
  const types = [...hidden, ...columns.map(([, { type }], at) => [`c${at}`, type === 'BLOB' ? 'VARCHAR' : type])];
  const values = columns.map(([name, { type }], at) => `${type === 'BLOB' ? 'from_base64' : ''}(c${at}) AS "${name}"`);
  return `SELECT ${hidden.map(([name]) => name)}, ${values} FROM read_json(${pathOf(path)}, hive_partitioning = false,
    format = 'newline_delimited', maximum_object_size = ${maxLineBytes},
    columns = {${types.map(([name, type]) => `${name}: '${type}'`)}})`;
}

export const fromParquet = (paths: readonly string[]): string =>
  `read_parquet([${paths.map(pathOf)}], hive_partitioning = false)`;

/** The rows that no later one has replaced, with their hidden columns. `place` gives a file's path. */
export function liveRows(
  table: TableName,
  { parts, dead }: Pick<TablesManifest, 'parts' | 'dead'>,
  place: (file: TableFile) => string,
  isLight = false,
): string {
  const names = [...hiddenOf(table).map(([name]) => name), ...namesOf(table, isLight)];
  const selects = [false, true].flatMap((hasDead) => {
    const chosen = parts.filter((part) => part.table === table && part.dead > 0 === hasDead);
    if (chosen.length === 0) return [];
    const paths = chosen.map(({ file, light }) => place(((isLight && light) || file) as TableFile));
    const select = `SELECT ${names} FROM ${fromParquet(paths)}`;
    if (!hasDead || !dead) return select;
    return `${select} ANTI JOIN (SELECT id FROM ${fromParquet([place(dead)])} WHERE name = '${table}') USING (id)`;
  });
  if (selects.length > 0) return selects.join(' UNION ALL ');
  const types = [...hiddenOf(table), ...columnsOf(table).map(([name, { type }]) => [name, type])];
  return `SELECT ${names} FROM (SELECT ${types.map(([name, type]) => `NULL::${type} AS "${name}"`)}) WHERE false`;
}

/** DuckDB reads a path as a pattern. */
const pathOf = (path: string): string => literal(path.replace(/[*?[]/g, '[$&]'));
