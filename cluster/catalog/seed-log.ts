// Seeds are logged before they are acknowledged, and kept after they are delivered: a rebuild needs them again.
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

export async function logSeeds(durable: DurableState, { urls, allowPrivate }: SeedBatch): Promise<void> {
  if (urls.length > MAX_BATCH_SEEDS) throw badSeeds(`A batch has at most ${MAX_BATCH_SEEDS} seeds. Send several.`);
  const reader = new UrlReader();
  const parsed = urls.map((url) => {
    const address = reader.parseStored(url);
    if (!address) throw badSeeds(`${JSON.stringify(url.slice(0, 200))} is not an http or https URL. Write it in full.`);
    return address.url;
  });
  if (parsed.length === 0) return;
  const batch = { urls: parsed, allowPrivate };
  await durable.inTurn(async () => {
    let { state } = durable;
    // A catalog that died between logging a batch and counting it has left that batch in the way.
    while (!(await durable.store.putSeeds(state.seeds.batches, batch))) {
      state = counting(state, await batchAt(durable, state.seeds.batches));
    }
    await durable.save(counting(state, batch));
  });
}

/** Any shard takes a batch, and sends on what belongs elsewhere. `nextShard` is asked for each try. */
export async function deliverSeeds(
  durable: DurableState,
  life: Life,
  nextShard: () => Shard | undefined,
): Promise<void> {
  while (durable.state.seeds.delivered < durable.state.seeds.batches && !life.ended) {
    const shard = nextShard();
    if (!shard) return;
    const { seeds, plan } = durable.state;
    const { urls, allowPrivate } = await batchAt(durable, seeds.delivered);
    const offers = urls.flatMap((url) => seedOffers(url, allowPrivate));
    const reply = await shard.offer({ planVersion: plan.version, offers, relay: true }).catch(() => undefined);
    if (reply?.refused.length !== 0) {
      await life.sleep(RETRY_MS);
      continue;
    }
    await durable.update((state) => {
      // The shard that took them may have been lost since.
      if (state.plan.sweepVersion !== plan.sweepVersion) return state;
      return { ...state, seeds: { ...state.seeds, delivered: seeds.delivered + 1 } };
    });
  }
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
