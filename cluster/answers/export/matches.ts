// The table of `--each`: a row for each match. It needs none of the crawl's tables.
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { createFrom } from '../../tables/bulk.js';
import { selectList } from '../sql/columns.js';
import { emptySession } from '../sql/session.js';
import { encodeRows } from './encode.js';
import { FieldColumn } from './field-column.js';
import { parquetOf } from './parquet.js';
import { type Note, pickedRows } from './picking.js';
import type { Plan } from './plan.js';

export async function* encodeMatches(
  client: Client,
  pages: AsyncIterable<Page>,
  plan: Plan,
  note: Note,
): AsyncIterable<string | Buffer> {
  const batches = pickedRows(client, pages, plan, note);
  if (plan.format === 'csv' || plan.format === 'jsonl') return yield* encodeRows(batches, plan.format);
  const fields = plan.fields.map((field) => new FieldColumn(field));
  async function* cells(): AsyncIterable<(string | undefined)[]> {
    for await (const { rows } of batches)
      for (const [url, ...values] of rows)
        yield [url as string, ...fields.map((field, at) => field.cellOf(values[at]))];
  }
  const session = await emptySession();
  try {
    await createFrom(session, 'matches', `url VARCHAR, ${fields.map((_, at) => `field${at} VARCHAR`)}`, cells());
    const columns = fields.map((field, at) => field.column(`field${at}`, 'parquet'));
    yield* parquetOf(session, `SELECT url, ${selectList(columns)} FROM matches`);
  } finally {
    await session.close();
  }
}
