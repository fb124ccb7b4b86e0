// Seeds are logged before they are acknowledged, and kept after they are delivered: a rebuild needs them again.
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import type { SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';
import type { LinkOffer, Shard } from '../../proto/generated/shoal/v1/shard.js';
import { hasCredentials } from '../../shards/policy/logout.js';
import { ShoalError } from '../../src/base/errors.js';
import type { Life } from '../../src/base/life.js';
import { MAX_BATCH_SEEDS } from '../../src/seeds/batches.js';
import type { Settings } from '../../src/settings/settings.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { withoutRoute } from '../../src/web/url/route.js';
import type { DurableState } from './durable-state.js';
import { type CatalogState, lostForGood } from './state.js';

const FIRST_SEEDS_SHOWN = 10;
const RETRY_MS = 200;
// Beside a busy shard each trip to the disk waits for a long turn of the event loop, so batches share their trips.
const BATCHES_AT_ONCE = 10;
/** Past this, no further batch joins a message. */
const MAX_OFFERED_CHARACTERS = 256 * 1024;
/** These take about a second. So all but a long list is in place before the first request. */
export const BATCHES_BEFORE_FETCHING = 10;

export const hasSeedsToCome = ({ seeds }: CatalogState): boolean =>
  seeds.loading === true || seeds.delivered < seeds.batches;

/**
 * A link may reach a URL or a host before its seed does. The seed then mends the depths, the scope and the refusals.
 * It cannot mend a request that went without the user's credentials or against their rules, so with those all must wait.
 */
export function waitsForSeeds(state: CatalogState, settings: Settings): boolean {
  if (!hasSeedsToCome(state)) return false;
  return (
    state.seeds.delivered < BATCHES_BEFORE_FETCHING || hasCredentials(settings) || settings.robotsText !== undefined
  );
}

export async function logSeeds(durable: DurableState, ...given: SeedBatch[]): Promise<void> {
  let rest = given.map(parsed).filter(({ urls }) => urls.length > 0);
  if (rest.length === 0) return;
  await durable.inTurn(async () => {
    let { state } = durable;
    // A catalog that died between logging batches and counting them has left them in the way. They may be these very ones.
    while (rest.length > 0) {
      const from = state.seeds.batches;
      const put = async (batch: SeedBatch, at: number) =>
        (await durable.store.putSeeds(from + at, batch)) ? batch : batchAt(durable, from + at);
      const logged = await Promise.all(rest.map(put));
      state = logged.reduce(counting, state);
      rest = rest.filter((batch, at) => !isDeepStrictEqual(batch, logged[at]));
    }
    await durable.save(state);
  });
}

/** The batches that come while others are being written share the next save. */
export function logSeedStream(durable: DurableState, batches: AsyncIterable<SeedBatch>): Promise<void> {
  const log = new Writable({
    objectMode: true,
    highWaterMark: BATCHES_AT_ONCE,
    writev(entries, done) {
      logSeeds(durable, ...entries.map(({ chunk }) => chunk)).then(() => done(), done);
    },
  });
  return pipeline(batches, log);
}

function parsed({ urls, allowPrivate }: SeedBatch): SeedBatch {
  if (urls.length > MAX_BATCH_SEEDS) throw badSeeds(`A batch has at most ${MAX_BATCH_SEEDS} seeds. Send several.`);
  const reader = new UrlReader();
  const parse = (url: string): string => {
    const address = reader.parseStored(url);
    if (!address) throw badSeeds(`${JSON.stringify(url.slice(0, 200))} is not an http or https URL. Write it in full.`);
    return address.url;
  };
  return { urls: urls.map(parse), allowPrivate };
}

/** Any shard takes seeds, and sends on what belongs elsewhere. `nextShard` is asked for each try. */
export async function deliverSeeds(
  durable: DurableState,
  life: Life,
  nextShard: () => Shard | undefined,
): Promise<void> {
  while (durable.state.seeds.delivered < durable.state.seeds.batches && !life.ended) {
    const shard = nextShard();
    if (!shard) return;
    const { seeds, plan } = durable.state;
    const { offers, delivered } = await nextOffers(durable, seeds);
    const reply = await shard.offer({ planVersion: plan.version, offers, relay: true }).catch(() => undefined);
    if (reply?.refused.length !== 0) {
      await life.sleep(RETRY_MS);
      continue;
    }
    await durable.update((state) => {
      // The shard that took them may have been lost since.
      if (state.plan.sweepVersion !== plan.sweepVersion) return state;
      return { ...state, seeds: { ...state.seeds, delivered } };
    });
  }
}

async function nextOffers(durable: DurableState, seeds: CatalogState['seeds']) {
  const offers: LinkOffer[] = [];
  const end = Math.min(seeds.batches, seeds.delivered + BATCHES_AT_ONCE);
  let { delivered } = seeds;
  for (let characters = 0; delivered < end && characters < MAX_OFFERED_CHARACTERS; delivered++) {
    const { urls, allowPrivate } = await batchAt(durable, delivered);
    offers.push(...urls.flatMap((url) => seedOffers(url, allowPrivate)));
    for (const url of urls) characters += url.length;
  }
  return { offers, delivered };
}

/** A route brings its shell, which goes first: the route takes its response, and its scope. */
function seedOffers(typed: string, seedAllowsPrivate: boolean): LinkOffer[] {
  const seed = withoutRoute(typed);
  const urls = seed === typed ? [seed] : [seed, typed];
  return urls.map((url) => ({ url, claim: { role: 'PAGE', seed, depth: 0 }, seedAllowsPrivate }));
}

export async function batchAt({ store }: DurableState, index: number): Promise<SeedBatch> {
  const batch = await store.getSeeds(index);
  if (batch) return batch;
  throw lostForGood(`Batch ${index} of the seed log`, 'is missing');
}

function counting(state: CatalogState, { urls }: SeedBatch): CatalogState {
  const { batches, count, first } = state.seeds;
  const shown = [...new Set([...first, ...urls.map(withoutRoute)])].slice(0, FIRST_SEEDS_SHOWN);
  const seeds = { ...state.seeds, batches: batches + 1, count: count + urls.length, first: shown };
  return { ...state, seeds, ended: undefined };
}

const badSeeds = (message: string): ShoalError => new ShoalError('BAD_SEED', 'input', message);
