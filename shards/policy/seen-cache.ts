// Most links of a page have been offered before. This remembers their fingerprints, outside V8's heap, each with the
// least depth at which it was offered. Forgetting one costs a read of the store, never a second fetch.
//
// A new link that had a known one's fingerprint would be lost. With 64 bits and a full table, that chance is one in
// 10^13. Each store has its own salt, so no site can prepare such a pair.
import { extended, type Fingerprint } from '../model/fingerprint.js';

const WAYS = 4;
const WORDS = 3; // The fingerprint's two halves, and the depth plus one.
const BUCKET_WORDS = WAYS * WORDS;
const MIN_BUCKETS = 256;
// A million entries in 12 MiB. From then on, each bucket drops the entry that it has used least lately.
const MAX_BUCKETS = 256 * 1024;

export class SeenCache {
  /** What every fingerprint for this cache starts from. */
  readonly root: Fingerprint;
  #table = new Int32Array(MIN_BUCKETS * BUCKET_WORDS);
  #buckets = MIN_BUCKETS;
  #added = 0;

  constructor(salt: string) {
    this.root = extended({ high: 1, low: 2 }, salt);
  }

  /** Whether it has been offered at this depth or a lesser one. */
  has({ high, low }: Fingerprint, depth: number): boolean {
    const table = this.#table;
    const bucket = this.#bucketOf(high);
    for (let at = bucket; at < bucket + BUCKET_WORDS; at += WORDS) {
      if (table[at] !== high || table[at + 1] !== low || table[at + 2] === 0) continue;
      const least = (table[at + 2] as number) - 1;
      if (at > bucket) this.#put(high, low, least);
      return least <= depth;
    }
    return false;
  }

  add({ high, low }: Fingerprint, depth: number): void {
    if (this.#buckets < MAX_BUCKETS && ++this.#added > (this.#buckets * WAYS) / 2) this.#grow();
    this.#put(high, low, depth);
  }

  #bucketOf(high: number): number {
    return (high & (this.#buckets - 1)) * BUCKET_WORDS;
  }

  /** Makes it the first of its bucket, at the cost of its old entry or else of the last one. */
  #put(high: number, low: number, depth: number): void {
    const table = this.#table;
    const bucket = this.#bucketOf(high);
    let at = bucket;
    while (at < bucket + BUCKET_WORDS - WORDS && (table[at] !== high || table[at + 1] !== low)) at += WORDS;
    for (at--; at >= bucket; at--) table[at + WORDS] = table[at] as number;
    table[bucket] = high;
    table[bucket + 1] = low;
    table[bucket + 2] = depth + 1;
  }

  #grow(): void {
    const old = this.#table;
    this.#buckets *= 2;
    this.#table = new Int32Array(this.#buckets * BUCKET_WORDS);
    for (let at = 0; at < old.length; at += WORDS) {
      if (old[at + 2] !== 0) this.#put(old[at] as number, old[at + 1] as number, (old[at + 2] as number) - 1);
    }
  }
}
