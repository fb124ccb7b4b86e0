// Rows into a DuckDB and out of it, for queries whose columns only the user knows.
import { join } from 'node:path';
import type { DuckDBValueConverter } from '@duckdb/node-api';
import { Duck } from '../../../shards/tables/duck.js';
import { temporaryFolder } from '../../../src/base/temporary.js';
import type { Tables } from '../../tables/tables.js';

export type Session = Pick<Tables, 'run' | 'all' | 'api' | 'instance' | 'scratchFolder' | 'close'>;
/** Each value is one that JSON can hold, or a `Date`. NULL is `null`. */
export type Rows = Readonly<{ names: readonly string[]; rows: readonly (readonly unknown[])[] }>;

const MEMORY_MB = 500;
// A chunk has 2,048 rows, however long their texts are.
const BATCH_CHARS = 256 * 1024;

export const objectsOf = ({ names, rows }: Rows): Record<string, unknown>[] =>
  rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));

/** A DuckDB with no crawl in it. */
export async function emptySession(): Promise<Session> {
  const { path, remove } = temporaryFolder('shoal-sql-');
  const duck = await Duck.open({ memoryMb: MEMORY_MB, threads: 1, spillFolder: join(path, 'spill') });
  const { api, instance } = duck;
  const close = async (): Promise<void> => {
    duck.close();
    remove();
  };
  return { run: duck.run.bind(duck), all: duck.all.bind(duck), api, instance, scratchFolder: path, close };
}

/** At least one batch, so that a result without rows still has its names. */
export async function* rowsOf({ api, instance }: Session, sql: string): AsyncGenerator<Rows> {
  const convert = converterOf(api);
  const connection = await instance.connect();
  try {
    const result = await connection.stream(sql);
    const names = result.deduplicatedColumnNames();
    const types = result.columnTypes();
    let hasRows = false;
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      hasRows = true;
      const columns = types.map((type, at) => [chunk.getColumnVector(at), type] as const);
      let rows: unknown[][] = [];
      let chars = 0;
      for (let at = 0; at < chunk.rowCount; at++) {
        const row = columns.map(([vector, type]) => convert(vector.getItem(at), type, convert));
        for (const value of row) if (typeof value === 'string') chars += value.length;
        rows.push(row);
        if (chars < BATCH_CHARS) continue;
        yield { names, rows };
        rows = [];
        chars = 0;
      }
      if (rows.length > 0) yield { names, rows };
    }
    if (!hasRows) yield { names, rows: [] };
  } finally {
    connection.closeSync();
  }
}

/** DuckDB's JSON may have trailing commas, and bare words for infinity and NaN. Those become `null`. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const lenient = /"(?:[^"\\]|\\.)*"|(-?(?:inf(?:inity)?|nan))|(,)(?=\s*[\]}])/gi;
    return JSON.parse(text.replace(lenient, (all, word, comma) => (word ? 'null' : comma ? '' : all)));
  }
}

function converterOf(api: Session['api']): DuckDBValueConverter<unknown> {
  const { DuckDBTypeId: Id } = api;
  return (value, type, inner) => {
    if (typeof value === 'string') return type.alias === 'JSON' ? parseJson(value) : value;
    if (typeof value === 'bigint') return Number(value);
    if (typeof value !== 'object' || value === null) return value;
    switch (type.typeId) {
      case Id.MAP: {
        const entries = api.JSDuckDBValueConverter(value, type, inner as never) as { key: string; value: unknown }[];
        return Object.fromEntries(entries.map((entry) => [entry.key, entry.value]));
      }
      case Id.DATE:
      case Id.TIME:
      case Id.TIME_NS:
      case Id.TIME_TZ:
      case Id.INTERVAL:
      case Id.BLOB:
      case Id.BIT:
      case Id.GEOMETRY:
        return String(value);
      default:
        return api.JSDuckDBValueConverter(value, type, inner as never);
    }
  };
}
