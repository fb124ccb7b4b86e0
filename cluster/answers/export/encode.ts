// Rows in each tabular format.
import { jsonLine } from '../../../src/text/display.js';
import { objectsOf, type Rows, rowsOf, type Session } from '../sql/session.js';
import { csvOf } from './csv.js';
import { parquetOf } from './parquet.js';

export type TableFormat = 'jsonl' | 'csv' | 'parquet';

export function encodeQuery(session: Session, query: string, format: TableFormat): AsyncIterable<string | Buffer> {
  return format === 'parquet' ? parquetOf(session, query) : encodeRows(rowsOf(session, query), format);
}

export async function* encodeRows(batches: AsyncIterable<Rows>, format: 'jsonl' | 'csv'): AsyncIterable<string> {
  if (format === 'csv') return yield* csvOf(batches);
  for await (const batch of batches) yield objectsOf(batch).map(jsonLine).join('');
}
