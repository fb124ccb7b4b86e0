// Rows in each tabular format.
import { jsonLine } from '../../../src/text/display.js';
import { objectsOf, type Rows, rowsOf, type Session } from '../sql/session.js';
import { csvOf } from './csv.js';
import { parquetOf } from './parquet.js';

export type TableFormat = 'jsonl' | 'csv' | 'parquet';

/** The queries' rows, one after another. Parquet takes a single query. */
export function encodeQueries(
  session: Session,
  queries: readonly string[],
  format: TableFormat,
): AsyncIterable<string | Buffer> {
  if (format === 'parquet') return parquetOf(session, queries[0] as string);
  async function* batches(): AsyncIterable<Rows> {
    for (const query of queries) yield* rowsOf(session, query);
  }
  return encodeRows(batches(), format);
}

export async function* encodeRows(batches: AsyncIterable<Rows>, format: 'jsonl' | 'csv'): AsyncIterable<string> {
  if (format === 'csv') return yield* csvOf(batches);
  for await (const batch of batches) yield objectsOf(batch).map(jsonLine).join('');
}
