// A text is the set of its runs of five words. MinHash finds likely pairs of sets; Jaccard similarity judges them.
import { wordsOf } from '../../src/text/words.js';

const SHINGLE_WORDS = 5;
// Two sets share a band with a chance of 1 - (1 - J^4)^16: over 99.9% at a similarity J of 0.8, and 98.8% at 0.7.
const BANDS = 16;
const ROWS = 4;

export const MIN_SIMILARITY = 0.7;

/** Their 32-bit hashes, in order and each once. A text of under five words is one shingle. */
export function shinglesOf(text: string): Uint32Array {
  const words = wordsOf(text).map(hashOf);
  const count = words.length === 0 ? 0 : Math.max(1, words.length - SHINGLE_WORDS + 1);
  const shingles = new Uint32Array(count);
  for (let at = 0; at < count; at++) {
    let hash = 0;
    for (let word = 0; word < SHINGLE_WORDS; word++) hash = mix(hash ^ (words[at + word] ?? 0));
    shingles[at] = hash;
  }
  return shingles.sort().filter((hash, at) => hash !== shingles[at - 1]);
}

/** One number for each band of the set's MinHash signature. */
export function bandsOf(shingles: Uint32Array): number[] {
  return Array.from({ length: BANDS }, (_, band) => {
    let hash = 0;
    for (let row = 1; row <= ROWS; row++) {
      const seed = mix(band * ROWS + row);
      let least = 0x7fffffff;
      for (let at = 0; at < shingles.length; at++) least = Math.min(least, mix((shingles[at] as number) ^ seed));
      hash = mix(hash ^ least);
    }
    return band * 2 ** 32 + (hash >>> 0);
  });
}

export function jaccard(a: Uint32Array, b: Uint32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const difference = (a[i] as number) - (b[j] as number);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared / (a.length + b.length - shared);
}

/** FNV-1a. */
function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash;
}

/** MurmurHash3's finaliser, a permutation of the 32-bit integers. */
function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

export const SKETCH_BITS = 1024;

/**
 * One bit of the least hash in each of 1,024 bins. Two sets of similarity J differ in about (1 - J) / 2 of their bits,
 * which SQL can count. An empty bin borrows from the next that is filled, so a short text uses every bit too.
 */
export function sketchOf(shingles: Uint32Array): Buffer {
  const sketch = Buffer.alloc(SKETCH_BITS / 8);
  let at = 0;
  for (let bin = 0; bin < SKETCH_BITS; bin++) {
    const start = (bin * 2 ** 32) / SKETCH_BITS;
    while (at < shingles.length && (shingles[at] as number) < start) at++;
    const least = shingles[at % shingles.length] as number;
    sketch[bin >> 3] = (sketch[bin >> 3] as number) | ((mix(least ^ mix(bin)) & 1) << (bin & 7));
  }
  return sketch;
}
