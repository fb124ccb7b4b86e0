// Most links of a page have been offered before. Forgetting one costs a read of the store, never a second fetch.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { BoundedCache } from '../../src/bounded-cache.js';
import type { Address } from '../../src/url/address.js';

// About 30 MB of keys.
const MAX_SEEN = 200_000;
const MAX_SCOPES = 4096;

/** What matters about a claim when it is compared with the next one. The links of a page share one. */
export type Sighting = Readonly<{ role: Claim['role']; depth: number; nesting: number; scope: string }>;

type Link = Pick<Address, 'key' | 'memo'>;

export class SeenCache {
  readonly #best = new BoundedCache<string, readonly Sighting[]>(MAX_SEEN);
  /** One string for each scope, since V8 finds two strings equal at a glance only where they are the same one. */
  readonly #scopes = new BoundedCache<string, string>(MAX_SCOPES);

  sightingOf({ role, depth, nesting = 0 }: Pick<Claim, 'role' | 'depth' | 'nesting'>, scopeName: string): Sighting {
    const scope = this.#scopes.get(scopeName) ?? scopeName;
    this.#scopes.set(scope, scope);
    return { role, depth, nesting, scope };
  }

  /** Whether a claim at least as good has been offered for this link's duplicate key. */
  has(link: Link, sighting: Sighting): boolean {
    if (link.memo !== undefined && covers(link.memo as Sighting, sighting)) return true;
    const covering = this.#best.get(link.key)?.find((earlier) => covers(earlier, sighting));
    if (covering) link.memo = covering;
    return covering !== undefined;
  }

  add(link: Link, sighting: Sighting): void {
    link.memo = sighting;
    // Two are enough for a URL that is both linked and embedded, or linked both with and without nofollow.
    const previous = this.#best.get(link.key)?.[0];
    this.#best.set(link.key, previous && !covers(sighting, previous) ? [sighting, previous] : [sighting]);
  }
}

function covers(a: Sighting, b: Sighting): boolean {
  return a.depth <= b.depth && a.nesting <= b.nesting && a.role === b.role && a.scope === b.scope;
}
