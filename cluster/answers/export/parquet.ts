// A query's result as Parquet, written by DuckDB.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { literal } from '../../../shards/tables/duck.js';
import { quoted } from '../sql/columns.js';
import type { Session } from '../sql/session.js';

// The writer holds a row group for each thread, and pages' texts can be long.
export const ROW_GROUPS = "FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB'";

/** Readers differ on Parquet's JSON type, and all know text. Most would take a 128-bit sum for a float or refuse it. */
const PLAIN: Readonly<Record<string, string>> = { JSON: 'VARCHAR', HUGEINT: 'BIGINT' };

/** Resolves with the number of rows. */
export async function copyTo({ instance }: Session, query: string, path: string, options: string): Promise<number> {
  const connection = await instance.connect();
  try {
    // A view takes a query as it was typed, with a semicolon or a comment at its end.
    await connection.run(`CREATE TEMP VIEW copied AS ${query}`);
    const columns = (await connection.runAndReadAll('DESCRIBE copied')).getRows().map(([name, type]) => {
      const [column, plain] = [quoted(String(name)), PLAIN[String(type)]];
      return plain ? `${column}::${plain} AS ${column}` : column;
    });
    const copy = `COPY (SELECT ${columns} FROM copied) TO ${literal(path)} (${options})`;
    return Number((await connection.runAndReadAll(copy)).value(0, 0));
  } finally {
    connection.closeSync();
  }
}

/** By way of a scratch file, since a locked session may write no other, and a pipe has no name. */
export async function* parquetOf(session: Session, query: string): AsyncIterable<Buffer> {
  const path = join(session.scratchFolder, 'result.parquet');
  await copyTo(session, query, path, ROW_GROUPS);
  yield* createReadStream(path, { highWaterMark: 1024 * 1024 });
}
