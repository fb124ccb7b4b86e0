// What every tabular format writes: typed columns, and rows that arrive one at a time.

/** A `time` is ISO 8601 text. A `json` value is nested, and flat formats hold it as JSON text. */
export type ColumnType = 'text' | 'integer' | 'number' | 'boolean' | 'time' | 'json';
export type Columns = Readonly<Record<string, ColumnType>>;
/** A value that is not known is `undefined`. */
export type Row = Readonly<Record<string, string | number | boolean | object | undefined>>;
export type Table = Readonly<{ columns: Columns; rows: AsyncIterable<Row> }>;

// One system call for many rows.
const BATCH_CHARS = 64 * 1024;

export async function* batchedLines(
  head: string,
  rows: AsyncIterable<Row>,
  line: (row: Row) => string,
): AsyncIterable<string> {
  let batch = head;
  for await (const row of rows) {
    batch += line(row);
    if (batch.length < BATCH_CHARS) continue;
    yield batch;
    batch = '';
  }
  if (batch !== '') yield batch;
}
