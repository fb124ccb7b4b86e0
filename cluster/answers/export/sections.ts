// A row for each heading's section of each page: the chunks that a search or embedding index takes.
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { reread } from '../../client/reread.js';
import { createFrom } from '../../tables/bulk.js';
import { emptySession, type Rows } from '../sql/session.js';
import { encodeRows } from './encode.js';
import { parquetOf } from './parquet.js';
import type { Plan } from './plan.js';

const NAMES = ['url', 'title', 'headings', 'markdown'];

/** `note` hears why a PDF has no text. */
export async function* encodeSections(
  client: Client,
  pages: AsyncIterable<Page>,
  { format, select, remove, links }: Plan,
  note: (message: string) => void,
): AsyncIterable<string | Buffer> {
  async function* batches(): AsyncIterable<Rows> {
    yield { names: NAMES, rows: [] };
    const job = { select, remove, sections: { links } };
    for await (const [page, { fault, title, sections }] of reread(client, pages, job)) {
      if (fault) note(`${page.url}: ${fault}`);
      const rows = sections.map(({ fragment, headings, markdown }) => {
        const url = fragment === '' || page.url.includes('#') ? page.url : new URL(`#${fragment}`, page.url).href;
        return [url, title || null, headings, markdown];
      });
      yield { names: NAMES, rows };
    }
  }
  if (format === 'csv' || format === 'jsonl') return yield* encodeRows(batches(), format);
  const session = await emptySession();
  try {
    await createFrom(session, 'sections', NAMES.map((name) => `${name} VARCHAR`).join(), asTexts(batches()));
    yield* parquetOf(session, 'FROM sections');
  } finally {
    await session.close();
  }
}

async function* asTexts(batches: AsyncIterable<Rows>): AsyncIterable<(string | undefined)[]> {
  const textOf = (value: unknown) => (typeof value === 'string' ? value : value ? JSON.stringify(value) : undefined);
  for await (const { rows } of batches) for (const row of rows) yield row.map(textOf);
}
