// Most links of a page have been offered before. Forgetting one costs a read of the store, never a second fetch.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { BoundedCache } from '../../src/bounded-cache.js';

// About 30 MB of keys.
const MAX_SEEN = 200_000;

/** What matters about a claim when it is compared with the next one. The links of a page share one. */
export type Sighting = Readonly<Pick<Claim, 'role' | 'depth' | 'nesting'> & { scope: string }>;

export class SeenCache {
  readonly #best = new BoundedCache<string, readonly Sighting[]>(MAX_SEEN);

  /** Whether a claim at least as good has been offered for this duplicate key. */
  has(key: string, sighting: Sighting): boolean {
    const known = this.#best.get(key);
    if (known === undefined) return false;
    for (const earlier of known) if (covers(earlier, sighting)) return true;
    return false;
  }

  add(key: string, sighting: Sighting): void {
    // Two are enough for a URL that is both linked and embedded, or linked both with and without nofollow.
    const previous = this.#best.get(key)?.[0];
    this.#best.set(key, previous && !covers(sighting, previous) ? [sighting, previous] : [sighting]);
  }
}

function covers(a: Sighting, b: Sighting): boolean {
  return a.depth <= b.depth && (a.nesting ?? 0) <= (b.nesting ?? 0) && a.role === b.role && a.scope === b.scope;
}
