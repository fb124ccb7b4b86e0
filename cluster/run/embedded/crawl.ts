// `shoal crawl`: one run of a directory's crawl, from its lock to its last commit.
import { once } from 'node:events';
import type { RecrawlOrder, SeedBatch, Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Handover, HandoverWish } from '../../../shards/hosts/handover.js';
import { ShoalError } from '../../../src/base/errors.js';
import { undiciClient } from '../../../src/net/fetch/undici-client.js';
import { needBrowser } from '../../../src/net/render/find-browser.js';
import type { Plugin } from '../../../src/plugins/hooks.js';
import { hooksAreMissing, isProgramMark } from '../../../src/plugins/program-mark.js';
import { mergeGiven, resolveSettings } from '../../../src/settings/resolve.js';
import type { Given, Settings } from '../../../src/settings/settings.js';
import type { DurableState } from '../../catalog/durable-state.js';
import { logSeedStream } from '../../catalog/seed-log.js';
import type { CatalogState } from '../../catalog/state.js';
import { gotNowhere, statusOf } from '../../catalog/status.js';
import { configured, newRun, recrawling, unwatched, withoutAddresses } from '../../catalog/steering.js';
import { Client } from '../../client/client.js';
import { Directory } from '../../directory/directory.js';
import { openState } from '../../directory/open-state.js';
import { setUnreadSeedFiles } from '../../directory/unread-seeds.js';
import { Nodes } from './nodes.js';
import { SeedGate } from './seed-gate.js';

type Batches = AsyncIterable<SeedBatch> | Iterable<SeedBatch>;

export type CrawlOptions = Readonly<{
  dir: string;
  fresh?: boolean;
  /** Laid over the settings that the directory remembers. */
  given: Given;
  seeds?: (settings: Settings) => Batches;
  /** Where `seeds` come from. The directory keeps these names until all are read. */
  seedFiles?: readonly string[];
  /** Asks again for what has been fetched. */
  recrawl?: RecrawlOrder;
  /** Stops the crawl, resumably. */
  signal?: AbortSignal;
  /** Queues pages for the caller, who must then read `handovers`, or the crawl waits. */
  handover?: HandoverWish;
  /** The caller's own functions. `given.plugin` must be a program's mark. */
  hooks?: Plugin;
  /** Hears of damage that the crawl goes on with. */
  warn?(message: string): void;
}>;

export type EmbeddedCrawl = Readonly<{
  client: Client;
  settings: Settings;
  resumed: boolean;
  /** It had finished before, and nothing has given it more to do. */
  wasFinished: boolean;
  ended: Promise<Status>;
  handovers: readonly Handover[];
  /** Stops the crawl if need be, and frees the directory. */
  close(): Promise<void>;
}>;

/** Resolves once the crawl runs. Seeds go on loading, and a fault in them rejects `ended`. */
export async function startCrawl(options: CrawlOptions): Promise<EmbeddedCrawl> {
  const { dir, fresh, seeds } = options;
  if (!seeds && (fresh || !Directory.exists(dir))) throw noSeeds(dir, fresh);
  // Taking the lock waits for the disk, and this thread can load what the first request needs meanwhile.
  setImmediate(undiciClient);
  const { directory, release } = await Directory.lock(dir, { create: true, fresh });
  let nodes: Nodes | undefined;
  let ended: Promise<unknown> | undefined;
  const closing = new AbortController();
  const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
  const close = async (): Promise<void> => {
    // No seed may be logged once the lock is gone.
    closing.abort();
    await ended?.catch(() => {});
    await nodes?.close();
    await release();
  };
  try {
    const durable = await openState(directory);
    if (!seeds && durable.state.seeds.count === 0) throw noSeeds(dir, false);
    nodes = new Nodes(directory, durable);
    const crawl = await run({ ...options, signal }, durable, nodes);
    ended = crawl.ended;
    return { ...crawl, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function run(options: CrawlOptions, durable: DurableState, nodes: Nodes): Promise<Omit<EmbeddedCrawl, 'close'>> {
  const { signal = new AbortController().signal } = options;
  const interrupted = (signal.aborted ? Promise.resolve() : once(signal, 'abort')).then(() => undefined);
  const before = durable.state;
  const given = mergeGiven(before.plan.given, options.given);
  if (isProgramMark(given.plugin) && !options.hooks) throw hooksAreMissing();
  const settings = resolveSettings(given);
  if (settings.render !== 'never') needBrowser();
  const batches = newBatches(options.seeds?.(settings) ?? [], new SeedGate(durable, options.dir));
  const failed = new AbortController();
  const stopLoading = AbortSignal.any([signal, failed.signal]);
  const nextBatch = async () => (await unlessAborted(() => batches.next(), stopLoading))?.value;
  // Seeds of another site are refused before anything has changed.
  const first = await nextBatch();

  await nodes.openShards(options);
  const finalStatus = (): Status => {
    const figuresOf = (id: string) => nodes.shards.get(id)?.node.report().figures;
    return statusOf(durable.state, (id) => ({ presence: 'down', figures: figuresOf(id) }), false);
  };
  const { recrawl } = options;
  const set = configured(before, options.given, before.seeds.count > 0 && deservesRetry(finalStatus()));
  const planned = recrawl ? recrawling(set, recrawl, Date.now(), finalStatus()) : unwatched(set);
  const wasFinished = !first && planned.ended !== undefined && planned.ended.stopReason === undefined;
  // An interrupt can come while the seeds that are logged already are being skipped.
  const isLoading = first !== undefined || (signal.aborted && before.seeds.loading === true);
  // `ended` is found anew, since a shard's folder may have changed.
  await durable.update(() => ({
    ...loading(withoutAddresses(newRun(planned, Date.now())), isLoading),
    paused: false,
    ended: undefined,
  }));
  if (first) await setUnreadSeedFiles(options.dir, options.seedFiles ?? []);

  let onEnd = (): void => {};
  const hasEnded = new Promise<void>((resolve) => {
    onEnd = resolve;
  });
  const catalog = await nodes.start((state) => state.ended && onEnd());
  // A shard that has been drained ends by itself, and the crawl goes on without it.
  const shardFailures = [...nodes.shards.values()].map(({ node }) =>
    node.ended.then(() => node.stop()).then(() => hasEnded),
  );
  const over = Promise.race([hasEnded, interrupted, catalog.failed, ...shardFailures]);
  over.catch(() => failed.abort());

  async function* allBatches(): AsyncIterable<SeedBatch> {
    for (let batch = first; batch; batch = await nextBatch()) yield batch;
  }
  async function loadSeeds(): Promise<void> {
    await logSeedStream(durable, allBatches());
    if (stopLoading.aborted) return;
    await setUnreadSeedFiles(options.dir, []);
    await durable.update((state) => loading(state, false));
  }
  const ended = loadSeeds()
    .then(() => over)
    .finally(() => nodes.stop())
    .then(finalStatus);
  ended.catch(() => {});
  const client = new Client({
    live: true,
    catalog: catalog.service,
    reader: (shard) => nodes.shard(shard).reader,
    index: (shard) => nodes.shard(shard).search,
    tables: (shard) => nodes.shard(shard).tables,
    close: async () => {},
  });
  const handovers = [...nodes.shards.values()].flatMap(({ node }) => node.handover ?? []);
  return { client, settings, resumed: before.seeds.count > 0, wasFinished, ended, handovers };
}

async function* newBatches(batches: Batches, gate: SeedGate): AsyncGenerator<SeedBatch, undefined> {
  for await (const batch of batches) if (await gate.isNew(batch)) yield batch;
}

/** Not `Promise.race`: a promise that stays pending keeps the winner of each of its races, here every seed. */
function unlessAborted<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) return giveUp();
    signal.addEventListener('abort', giveUp);
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Whoever runs a crawl again after a host could not be reached has probably mended something. */
function deservesRetry(status: Status): boolean {
  return status.byOutcome.ROBOTS_UNREACHABLE !== undefined || gotNowhere(status);
}

function loading(state: CatalogState, isLoading: boolean): CatalogState {
  if (isLoading === (state.seeds.loading ?? false)) return state;
  return { ...state, seeds: { ...state.seeds, loading: isLoading || undefined } };
}

function noSeeds(dir: string, fresh: boolean | undefined): ShoalError {
  const cause = fresh ? '--fresh starts over, and so needs seeds' : `There is no crawl to resume in ${dir}`;
  return new ShoalError('NO_SEEDS', 'input', `${cause}. Give a URL, as in: shoal crawl example.com`);
}
