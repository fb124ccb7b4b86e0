// Pages added, changed, moved and gone. Memory holds one batch of records for each shard, and a few copies of one page.
import type { Page, PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { type Change, type Comparison, changeBetween } from './compare.js';
import type { Cursor } from './cursor.js';
import { History } from './history.js';
import { latestPassMs } from './latest-pass.js';

export type ChangeQuery = Comparison &
  Readonly<{
    /** By default, the start of the latest recrawl. */
    sinceMs?: number;
    filter?: PageFilter;
    signal?: AbortSignal;
  }>;

// One webhook request and one write to the cursor. With diffs, a batch is about 3 MB at most.
const BATCH_CHANGES = 50;
const BATCH_PAGES = 2000;

/** At most one for each page: how it stands now against how it stood then. */
export async function* changesOf(client: Client, query: ChangeQuery = {}): AsyncIterable<Change> {
  const sinceMs = query.sinceMs ?? (await latestPassMs(client));
  if (sinceMs === undefined) return;
  for await (const page of client.pages(query.filter ?? EVERY_PAGE)) {
    query.signal?.throwIfAborted();
    const change = await changeSince(client, page, sinceMs, query);
    if (change) yield change;
  }
}

export async function changeSince(client: Client, page: Page, sinceMs: number, comparison: Comparison = {}) {
  const history = new History(client, page);
  const { states } = history;
  if ((states.at(-1)?.atMs ?? -Infinity) < sinceMs) return undefined;
  const from = states.findLastIndex(({ atMs }) => atMs < sinceMs);
  return changeBetween(history, [from, states.length - 1], comparison);
}

/**
 * Gives `tell` each step of each page that the cursor has not passed, and resolves with their number.
 * Invariant: the cursor passes a change only after `tell` has resolved for it.
 */
export async function tellChanges(
  client: Client,
  cursor: Cursor,
  query: ChangeQuery,
  tell: (changes: readonly Change[]) => Promise<void>,
): Promise<number> {
  const startMs = cursor.start(query.sinceMs) ?? cursor.start(await latestPassMs(client));
  if (startMs === undefined) return 0;
  const changes: Change[] = [];
  const passed = new Map<string, number>();
  let told = 0;
  async function flush(): Promise<void> {
    told += changes.length;
    if (changes.length > 0) await tell(changes.splice(0));
    cursor.pass(passed);
    passed.clear();
  }
  for await (const page of client.pages(query.filter ?? EVERY_PAGE)) {
    query.signal?.throwIfAborted();
    const history = new History(client, page);
    const { states } = history;
    if ((states.at(-1)?.atMs ?? -1) < startMs) continue;
    const passedMs = cursor.passedMs(page.url) ?? startMs - 1;
    for (const [at, after] of states.entries()) {
      if (after.atMs <= passedMs) continue;
      // A glitch at the end may yet last, and is told then.
      if (at === states.length - 1 && (await history.standingAt(at)) !== after) break;
      const change = await changeBetween(history, [at - 1, at], query);
      if (change) changes.push(change);
      // Imported captures can share a second, and a time must be passed only with the last of them.
      if (states[at + 1]?.atMs === after.atMs) continue;
      passed.set(page.url, after.atMs);
      if (changes.length >= BATCH_CHANGES || passed.size >= BATCH_PAGES) await flush();
    }
  }
  await flush();
  return told;
}
