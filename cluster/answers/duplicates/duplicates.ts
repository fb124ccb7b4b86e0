// The groups of pages whose main text is nearly the same, over all shards.

import { MIN_SIMILARITY } from '../../../shards/tables/minhash.js';
import { ShoalError } from '../../../src/base/errors.js';
import { readContent } from '../../../src/content/read/content.js';
import { PROSE_TYPES } from '../../../src/content/read/types.js';
import type { Client } from '../../client/client.js';
import { documentsOf, EVERY_PAGE } from '../../client/documents.js';
import { type Group, Grouper } from './grouper.js';

type DuplicateOptions = Readonly<{ threshold?: number; onProgress?: (pages: number) => void }>;

export async function* duplicatesOf(client: Client, options: DuplicateOptions = {}): AsyncIterable<Group> {
  const { threshold = 0.9, onProgress } = options;
  if (!(threshold >= MIN_SIMILARITY && threshold <= 1)) {
    const message = `The threshold is a similarity from ${MIN_SIMILARITY} to 1. Write it as 0.9, for example.`;
    throw new ShoalError('BAD_THRESHOLD', 'input', message);
  }
  const grouper = new Grouper(threshold);
  try {
    let pages = 0;
    const fetched = { ...EVERY_PAGE, outcomes: ['FETCHED'] };
    for await (const { page, body } of documentsOf(client, fetched, { bodies: PROSE_TYPES })) {
      if (!body) continue;
      grouper.add(page.url, (await readContent(body, page)).text ?? '');
      onProgress?.(++pages);
    }
    yield* grouper.groups();
  } finally {
    grouper.close();
  }
}
