// Most rows that a crawl asks for do not exist yet: they are the records of new URLs. This Bloom filter says so
// without a trip to the store's thread.
//
// Invariant: `mayHave` is true of every key that was added. A wrong "may" costs one read, so a filter that has filled
// up is slow and never wrong.

// 16 MiB, touched only as it fills. With three bits a key, about 2% of the answers are wrong at 10 million keys.
const WORD_BITS = 22;

export class KeyFilter {
  readonly #words: Int32Array;
  readonly #shift: number;

  constructor(wordBits = WORD_BITS) {
    this.#words = new Int32Array(2 ** wordBits);
    this.#shift = 32 - wordBits;
  }

  add(key: string): void {
    const hash = hashOf(key);
    const index = hash >>> this.#shift;
    this.#words[index] = (this.#words[index] as number) | maskOf(hash);
  }

  mayHave(key: string): boolean {
    const hash = hashOf(key);
    const mask = maskOf(hash);
    return ((this.#words[hash >>> this.#shift] as number) & mask) === mask;
  }
}

/** FNV-1a, and a multiplication that carries the last characters into the high bits. */
export function hashOf(key: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
}

/** A key's bits all lie in one word, so that a test costs one read of memory. */
const maskOf = (hash: number): number =>
  (1 << hash) | (1 << (hash >>> 5)) | (1 << (Math.imul(hash, 0x297a2d39) >>> 27));
