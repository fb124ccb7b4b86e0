// A sorted index of the crawl's own WARC files, as replay tools read it.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { RecordIndex } from './record-index.js';

/** Leaves `out` open. */
export async function writeCdxj(client: Client, chosen: AsyncIterable<Page>, out: Writable): Promise<void> {
  const index = new RecordIndex(client);
  try {
    await index.choose(chosen);
    for await (const { head } of index.records(false)) if (head) index.addLine(head);
    await pipeline(index.lines(), out, { end: false });
  } finally {
    index.close();
  }
}
