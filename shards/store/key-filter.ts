// Most rows that a crawl asks for do not exist yet: they are the records of new URLs. This Bloom filter says so
// without a trip to the store's thread.
//
// Invariant: `mayHave` is true of every key that was added. A wrong "may" costs one read, so a filter that has filled
// up is slow and never wrong.

// 16 MiB. With three bits a key, 2 to 3% of the answers are wrong at 10 million keys.
const WORD_BITS = 22;
// A few thousand keys would touch all of that memory. So a table 32 times smaller takes the first, as many as it has words.
const FIRST_TABLE_SHIFT = 5;

export class KeyFilter {
  readonly #first: Int32Array;
  readonly #rest: Int32Array;
  #count = 0;

  constructor(wordBits = WORD_BITS) {
    this.#rest = new Int32Array(2 ** wordBits);
    this.#first = new Int32Array(2 ** Math.max(1, wordBits - FIRST_TABLE_SHIFT));
  }

  add(key: string): void {
    const words = this.#count++ < this.#first.length ? this.#first : this.#rest;
    const hash = hashOf(key);
    const index = indexIn(words, hash);
    words[index] = (words[index] as number) | maskOf(hash);
  }

  mayHave(key: string): boolean {
    const hash = hashOf(key);
    return has(this.#first, hash) || (this.#count > this.#first.length && has(this.#rest, hash));
  }
}

const indexIn = (words: Int32Array, hash: number): number => hash >>> (Math.clz32(words.length) + 1);

function has(words: Int32Array, hash: number): boolean {
  const mask = maskOf(hash);
  return ((words[indexIn(words, hash)] as number) & mask) === mask;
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
