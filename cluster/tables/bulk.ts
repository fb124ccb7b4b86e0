// Many rows into and out of DuckDB, for the steps of a question that JavaScript has to do.
import type { Tables } from './tables.js';

type Value = string | number | null | undefined;

// The appender counts rows and not bytes, and what it holds is outside DuckDB's limit.
const MAX_HELD_CHARS = 8_000_000;

/** Makes a table of `rows`, which spills to disk as it grows. Each of `columns`, which is SQL, is a VARCHAR or a DOUBLE. */
export async function createFrom(
  tables: Pick<Tables, 'run' | 'instance'>,
  name: string,
  columns: string,
  rows: AsyncIterable<readonly Value[]>,
): Promise<void> {
  await tables.run(`CREATE OR REPLACE TABLE ${name} (${columns})`);
  const connection = await tables.instance.connect();
  try {
    const appender = await connection.createAppender(name);
    let chars = 0;
    for await (const row of rows) {
      for (const value of row) {
        if (value === null || value === undefined) appender.appendNull();
        else if (typeof value === 'string') appender.appendVarchar(value);
        else appender.appendDouble(value);
        if (typeof value === 'string') chars += value.length;
      }
      appender.endRow();
      if (chars < MAX_HELD_CHARS) continue;
      appender.flushSync();
      chars = 0;
    }
    appender.closeSync();
  } finally {
    connection.closeSync();
  }
}

/** A query's INTEGERs or DOUBLEs, row after row in one list for each batch. It makes no object for a row. */
export async function* numbersOf(tables: Tables, sql: string): AsyncIterable<number[]> {
  const connection = await tables.instance.connect();
  try {
    const result = await connection.stream(sql);
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      const { rowCount, columnCount } = chunk;
      const numbers = new Array<number>(rowCount * columnCount);
      for (let column = 0; column < columnCount; column++) {
        const vector = chunk.getColumnVector(column);
        for (let row = 0; row < rowCount; row++) numbers[row * columnCount + column] = vector.getItem(row) as number;
      }
      yield numbers;
    }
  } finally {
    connection.closeSync();
  }
}
