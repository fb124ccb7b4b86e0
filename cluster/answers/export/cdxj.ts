// A sorted index of the crawl's own WARC files, as replay tools read it.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { surtOf } from '../../../src/warc/surt.js';
import type { Client } from '../../client/client.js';
import { isNotModified, RecordIndex } from './record-index.js';
import type { ScriptFilter } from './script-answers.js';

const PYWB = { keyOf: surtOf, timeDigits: 14 };

/** Leaves `out` open. */
export async function writeCdxj(
  client: Client,
  chosen: AsyncIterable<Page>,
  out: Writable,
  scripts?: ScriptFilter,
): Promise<void> {
  const index = new RecordIndex(client, PYWB);
  try {
    await index.choose(chosen, scripts);
    for await (const { head, postQuery } of index.records(false)) {
      // The record of a 304 would be replayed as it is: with that status, and no body.
      if (head && isNotModified(head)) index.addStandIn(head);
      else if (head) index.addLine(head, postQuery);
    }
    await pipeline(index.lines(), out, { end: false });
  } finally {
    index.close();
  }
}
