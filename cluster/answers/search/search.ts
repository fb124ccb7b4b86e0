// Searches a whole crawl. Any number of searches may run at once on one client: they share one catching up.
import type { SearchHit } from '../../../proto/generated/shoal/v1/search.js';
import { bestOf } from '../../../shards/search/hits.js';
import { parseQuery } from '../../../shards/search/query.js';
import { codeOf, ShoalError } from '../../../src/base/errors.js';
import { memoize } from '../../../src/base/memoize.js';
import type { Client } from '../../client/client.js';
import { nextPassAtMs } from '../../client/rest.js';
import type { TablesOptions } from '../../tables/tables.js';
import { Indexes } from './indexes.js';

export type SearchResult = Omit<SearchHit, 'digest'>;

type SearchOptions = Readonly<{
  limit?: number;
  /** Only the pages of this domain and those under it, or of this address. */
  site?: string;
  /** A greater limit weighs more pages, and so can change the order. Searches that agree in this have one order. */
  among?: number;
  /**
   * What to do when the index is behind the crawl: `wait` for it (the default), or answer from it as it is and catch
   * up in the `background`, or `never`. An index that has not been built is always waited for.
   */
  catchUp?: 'wait' | 'background' | 'never';
  /** Hears of the tables' build, if this search began it. */
  onProgress?: TablesOptions['onProgress'];
}>;

export const DEFAULT_LIMIT = 10;
// Each result costs a snippet on every shard.
export const MAX_LIMIT = 1000;

type Upkeep = { running?: Promise<void>; runningFor?: string; restsUntilMs: number };
// By catalog, which a client shares with those that `withListeners` makes of it.
const upkeepOf = memoize<Client['catalog'], Upkeep>(() => ({ restsUntilMs: 0 }));

export async function search(client: Client, text: string, options: SearchOptions = {}): Promise<SearchResult[]> {
  const { limit = DEFAULT_LIMIT, site, among } = options;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new ShoalError('BAD_LIMIT', 'input', `A search gives from 1 to ${MAX_LIMIT} results. Choose such a limit.`);
  }
  parseQuery(text); // A mistake is refused before any index is built.
  const indexes = new Indexes(client, await client.fanOut());
  await keepUp(indexes, options);
  const replies = await indexes.askAll((index) => index.find({ text, limit, site, among }));
  const hits = replies.flatMap((reply) => reply.hits);
  return bestOf(hits, limit).map(({ digest: _, ...result }) => result);
}

async function keepUp(indexes: Indexes, { catchUp = 'wait', onProgress }: SearchOptions): Promise<void> {
  const { client } = indexes;
  const { crawlVersion, isCurrent, isBuilt } = await indexes.freshness();
  const upkeep = upkeepOf(client.catalog);
  const waits = catchUp === 'wait' || !isBuilt;
  if (isCurrent || (!waits && (catchUp === 'never' || performance.now() < upkeep.restsUntilMs))) return;

  async function pass(): Promise<void> {
    const startedMs = performance.now();
    upkeep.runningFor = crawlVersion;
    try {
      await (await import('./pass.js')).runPass(client, crawlVersion, { onProgress });
    } catch (error) {
      // The index as it is still answers, and a later search catches up once the ranges have settled.
      if (codeOf(error) !== 'RANGES_MOVED' || !isBuilt) throw error;
    } finally {
      upkeep.restsUntilMs = nextPassAtMs(startedMs, performance.now());
      upkeep.running = undefined;
    }
  }

  // A pass that began before the crawl last moved may have missed that. The one after it cannot.
  if (catchUp === 'wait' && upkeep.runningFor !== crawlVersion) await upkeep.running?.catch(() => {});
  upkeep.running ??= pass();
  if (waits) await upkeep.running;
  else upkeep.running.catch(() => {}); // It is tried again after its rest, and a search that waits hears why it fails.
}
