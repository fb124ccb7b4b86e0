// A crawl in the caller's process, read page by page from the shards' handover queues.
import type { Owed } from '../../shards/hosts/handover.js';
import { ShoalError } from '../../src/base/errors.js';
import { temporaryFolder } from '../../src/base/temporary.js';
import { HOOKS } from '../../src/plugins/orders.js';
import { newProgramMark } from '../../src/plugins/program-mark.js';
import type { Client } from '../client/client.js';
import { type CrawlOptions as RunOptions, startCrawl } from '../run/embedded/crawl.js';
import { givenOf, outcomesOf, seedBatchesOf, splitHooks } from './input.js';
import { pageAt } from './pages.js';
import type { CrawlOptions, Page } from './types.js';

// Reading a page is mostly waiting for the disk. This many bodies are in memory at once.
const READ_TOGETHER = 8;
const OWN_OPTIONS = ['seeds', 'dir', 'fresh', 'signal', 'outcomes', ...HOOKS];

/**
 * Crawls, and yields each page once it is on disk. Fetching waits for a slow loop, and ends when the loop is left.
 * A page is done with when the loop asks for the next; with `dir`, any other is yielded by the next run.
 */
export async function* crawl(options: CrawlOptions): AsyncGenerator<Page, void> {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) throw noSeeds();
  const { seeds = [], dir, fresh, signal, outcomes: _, ...rest } = options;
  const { hooks, settings } = splitHooks(rest);
  const outcomes = outcomesOf(options);
  if (outcomes.includes('QUEUED'))
    throw new ShoalError('BAD_FILTER', 'input', 'crawl() yields no QUEUED URL. Read those with open().');
  const given = { ...(await givenOf(settings, OWN_OPTIONS)), ...(hooks && { plugin: newProgramMark() }) };
  const batches = seedBatchesOf(seeds);
  if (batches.length === 0 && dir === undefined) throw noSeeds();
  signal?.throwIfAborted();
  async function* allSeeds() {
    yield* batches;
  }
  const { path, remove } = dir === undefined ? temporaryFolder('shoal-') : { path: dir, remove: undefined };
  try {
    yield* run({ dir: path, fresh, given, hooks, signal, seeds: batches.length > 0 ? allSeeds : undefined }, outcomes);
  } finally {
    remove?.();
  }
}

async function* run(options: RunOptions, outcomes: readonly string[]): AsyncGenerator<Page, void> {
  let wake = (): void => {};
  const running = await startCrawl({ ...options, handover: { outcomes, onPage: () => wake() } });
  const { client, ended, handovers } = running;
  let hasEnded = false;
  const onEnd = (): void => {
    hasEnded = true;
    wake();
  };
  ended.then(onEnd, onEnd);
  const goesOn = (): boolean => !hasEnded && !options.signal?.aborted;
  try {
    // A shard counts as working while it has unread pages, so the crawl cannot finish before they are yielded.
    while (goesOn()) {
      const news = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const owed = (await Promise.all(handovers.map((handover) => handover.take()))).flat();
      if (owed.length === 0) await news;
      for await (const { page, done } of read(client, owed)) {
        if (!goesOn()) break;
        if (page && outcomes.includes(page.outcome)) yield page;
        // An abort may have cut the loop's work on the page short.
        if (!options.signal?.aborted) done();
      }
    }
    options.signal?.throwIfAborted();
    const { stopReason, stopDetail = '' } = await ended;
    if (stopReason === 'login') throw new ShoalError('LOGIN_FAILED', 'halted', stopDetail);
    if (stopReason === 'min-free') {
      throw new ShoalError('DISK_FULL', 'halted', 'The disk has less room than minFree. Free some, and run it again.');
    }
  } catch (error) {
    // A read that an abort has cut short is no fault.
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    await running.close();
  }
}

async function* read(client: Client, owed: readonly Owed[]): AsyncIterable<Owed & { page?: Page }> {
  for (let at = 0; at < owed.length; at += READ_TOGETHER) {
    const some = owed.slice(at, at + READ_TOGETHER);
    yield* await Promise.all(some.map(async (each) => ({ ...each, page: await pageAt(client, each.url) })));
  }
}

const noSeeds = (): ShoalError =>
  new ShoalError('NO_SEEDS', 'input', "Give seeds, as in crawl({ seeds: ['example.com'] }), or a dir to resume.");
