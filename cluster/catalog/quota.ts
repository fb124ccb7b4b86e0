// --max-pages, shared out in blocks.
//
// Invariant: the quotas of all shards, with what the drained ones fetched, never come to more than the limit and
// the pages that were paid for and then lost.
import type { Figures, Heartbeat } from '../../src/rpc/membership.js';
import { type Heard, type HeartbeatTracker, workingIds } from './heartbeat-tracker.js';
import type { CatalogState } from './state.js';

const MAX_BLOCK = 1000;

/** Pages that nobody has been granted. `undefined` while some shard has not said what it holds. */
export function freePages(state: CatalogState, tracker: HeartbeatTracker, maxPages: number): number | undefined {
  let free = maxPages - state.retired.pages + (state.refundedPages ?? 0);
  for (const id of workingIds(state)) {
    const heard = tracker.get(id);
    if (!heard?.isQuotaSure) return undefined;
    free -= heard.pageQuota;
  }
  return free;
}

export function spentPages({ retired }: CatalogState, figures: readonly Figures[]): number {
  return figures.reduce((sum, { pages }) => sum + pages, retired.pages);
}

/**
 * Pages that were paid for and that no shard has: their records had moved to a shard that was lost, or were fetched
 * twice. The heartbeats must be every working shard's, of one moment at which no row was on its way.
 */
export function lostPages(state: CatalogState, beats: readonly Heartbeat[]): number {
  const figures = beats.map((beat) => beat.figures);
  const kept = figures.reduce((sum, { keptPages }) => sum + (keptPages ?? Infinity), 0);
  return Object.keys(state.members).length > 1 ? Math.max(0, spentPages(state, figures) - kept) : 0;
}

/** Blocks shrink towards the limit, so that a slow shard is not left sitting on the last pages. */
export function nextQuota({ beat, pageQuota }: Heard, free: number, shardCount: number): number {
  if (free <= 0 || shardCount === 1) return Math.max(0, pageQuota + free);
  const block = Math.min(MAX_BLOCK, Math.ceil(free / (2 * shardCount)));
  const isLow = beat.waiting && pageQuota - beat.figures.pages < block / 2;
  return beat.wantsPages || isLow ? pageQuota + block : pageQuota;
}
