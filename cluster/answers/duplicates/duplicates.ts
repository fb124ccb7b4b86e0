// The groups of pages whose main text is nearly the same, over all shards.
import { MIN_SIMILARITY } from '../../../shards/tables/minhash.js';
import { ShoalError } from '../../../src/base/errors.js';
import type { Client } from '../../client/client.js';
import { openTables, type TablesOptions } from '../../tables/tables.js';
import { type Group, groupsIn } from './groups.js';

type DuplicateOptions = TablesOptions & Readonly<{ threshold?: number }>;

export async function* duplicatesOf(client: Client, options: DuplicateOptions = {}): AsyncIterable<Group> {
  const { threshold = 0.9 } = options;
  if (!(threshold >= MIN_SIMILARITY && threshold <= 1)) {
    const message = `The threshold is a similarity from ${MIN_SIMILARITY} to 1. Write it as 0.9, for example.`;
    throw new ShoalError('BAD_THRESHOLD', 'input', message);
  }
  const tables = await openTables(client, options);
  try {
    yield* groupsIn(tables, threshold);
  } finally {
    await tables.close();
  }
}
