// --max-pages, shared out in blocks.
//
// Invariant: the quotas of all shards, with what the drained ones fetched, never come to more than the limit.
import { type Heard, type Roll, workingIds } from './roll.js';
import type { CatalogState } from './state.js';

const MAX_BLOCK = 1000;

/** Pages that nobody has been granted. `undefined` while some shard has not said what it holds. */
export function freePages(state: CatalogState, roll: Roll, maxPages: number): number | undefined {
  let free = maxPages - state.retired.pages;
  for (const id of workingIds(state)) {
    const heard = roll.get(id);
    if (!heard?.isQuotaSure) return undefined;
    free -= heard.pageQuota;
  }
  return free;
}

/** Blocks shrink towards the limit, so that a slow shard is not left sitting on the last pages. */
export function nextQuota({ beat, pageQuota }: Heard, free: number, shardCount: number): number {
  if (free <= 0 || shardCount === 1) return Math.max(0, pageQuota + free);
  const block = Math.min(MAX_BLOCK, Math.ceil(free / (2 * shardCount)));
  const isLow = beat.waiting && pageQuota - beat.figures.pages < block / 2;
  return beat.wantsPages || isLow ? pageQuota + block : pageQuota;
}
