// A query's result as Parquet, written by DuckDB.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { literal } from '../../../shards/tables/duck.js';
import { quoted } from '../sql/columns.js';
import type { Session } from '../sql/session.js';

/** The type to write, by the type in the query. */
type Casts = Readonly<Record<string, string>>;

// The writer holds a row group for each thread, and pages' texts can be long.
export const ROW_GROUPS = "FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB'";

/** Readers differ on Parquet's JSON type, and all know text. Most would take a 128-bit sum for a float or refuse it. */
const PLAIN: Casts = { JSON: 'VARCHAR', HUGEINT: 'BIGINT' };

/** Resolves with the number of rows. */
export async function copyTo(
  { instance }: Session,
  query: string,
  path: string,
  options: string,
  casts = PLAIN,
): Promise<number> {
  const connection = await instance.connect();
  try {
    // A view takes a query as it was typed, with a semicolon or a comment at its end.
    await connection.run(`CREATE TEMP VIEW copied AS ${query}`);
    const columns = (await connection.runAndReadAll('DESCRIBE copied')).getRows().map(([name, type]) => {
      const [column, plain] = [quoted(String(name)), casts[String(type)]];
      return plain ? `${column}::${plain} AS ${column}` : column;
    });
    const copy = `COPY (SELECT ${columns} FROM copied) TO ${literal(path)} (${options})`;
    return Number((await connection.runAndReadAll(copy)).value(0, 0));
  } finally {
    connection.closeSync();
  }
}

export const parquetOf = (session: Session, query: string): AsyncIterable<Buffer> =>
  written(session, query, ROW_GROUPS, PLAIN);

/** An export's times are in milliseconds, which readers see as part of its schema. The session's zone must be UTC. */
export function exportedParquetOf(session: Session, query: string): AsyncIterable<Buffer> {
  const casts = { ...PLAIN, 'TIMESTAMP WITH TIME ZONE': 'TIMESTAMP::TIMESTAMP_MS' };
  return written(session, query, `${ROW_GROUPS}, TIMESTAMP_IS_ADJUSTED_TO_UTC true`, casts);
}

/** By way of a scratch file, since a locked session may write no other, and a pipe has no name. */
async function* written(session: Session, query: string, options: string, casts: Casts): AsyncIterable<Buffer> {
  const path = join(session.scratchFolder, 'result.parquet');
  await copyTo(session, query, path, options, casts);
  yield* createReadStream(path, { highWaterMark: 1024 * 1024 });
}
