// Merges the shards' sorted lists into one, holding one batch of each.
import type { Page, PageBatch } from '../../proto/generated/shoal/v1/reader.js';
import { ANSWERED, NOT_ASKED } from '../../src/base/outcome.js';
import { explained } from '../../src/reasons/reason.js';
import type { Sentence } from '../../src/reasons/released.js';

type Cursor = { batches: AsyncIterator<PageBatch>; pages: readonly Page[]; position: number };

export async function* mergePages(lists: readonly AsyncIterable<PageBatch>[]): AsyncIterable<Page> {
  const cursors = lists.map((list): Cursor => ({ batches: list[Symbol.asyncIterator](), pages: [], position: 0 }));
  try {
    await Promise.all(cursors.map(refill));
    for (let page = leastOf(cursors); page; page = leastOf(cursors)) {
      yield page;
      for (const cursor of cursors) {
        if (cursor.pages[cursor.position]?.sortKey !== page.sortKey) continue;
        cursor.position += 1;
        if (cursor.position === cursor.pages.length) await refill(cursor);
      }
    }
  } finally {
    await Promise.allSettled(cursors.map(({ batches }) => batches.return?.()));
  }
}

/** Leaves the cursor without pages only at the end of its list. */
async function refill(cursor: Cursor): Promise<void> {
  cursor.position = 0;
  cursor.pages = [];
  while (cursor.pages.length === 0) {
    const batch = await cursor.batches.next();
    if (batch.done) return;
    cursor.pages = batch.value.pages.map(withCodes);
  }
}

/** A running shard of the released shoal gives only the sentence. */
export function withCodes(page: Page): Page {
  return page.reason && !page.reasonCode ? { ...page, ...explained(page.reason as Sentence) } : page;
}

// Shards are few, so looking at each is as quick as a heap.
function leastOf(cursors: readonly Cursor[]): Page | undefined {
  let least: Page | undefined;
  for (const { pages, position } of cursors) {
    const page = pages[position];
    if (!page || (least && page.sortKey > least.sortKey)) continue;
    if (page.sortKey !== least?.sortKey || knowsMore(page, least)) least = page;
  }
  return least;
}

/** While a range moves, two shards may each have a record of one URL. */
export function knowsMore(page: Page, other: Page): boolean {
  return (progressOf(page) - progressOf(other) || page.history.length - other.history.length) > 0;
}

function progressOf(page: Page): number {
  if (ANSWERED.some((outcome) => outcome === page.outcome)) return 2;
  return NOT_ASKED.some((outcome) => outcome === page.outcome) ? 0 : 1;
}
