// Recently used texts by key, outside V8's heap. There, one that is kept for some seconds and then replaced would be
// copied twice in the young generation, and fill the old one.
//
// Invariant: `get` gives what was last set for the key, or nothing. Entries are appended to a ring, which overwrites the
// oldest. An index finds them by their key's hash, and a key that shares another's hash only pushes that one out.
import { hashOf } from './key-filter.js';

/** An entry is its room, its length and its key's length, in 16 bits each, and then its key and its text. */
const HEAD_BYTES = 6;
const MAX_ENTRY_BYTES = 32 * 1024;
/** A text that grows a little is replaced where it lies. */
const SPARE_BYTES = 24;
/** Memory counts only once it is touched, so the ring grows in few steps. */
const GROWTH = 8;
/** An entry that is used when this much of the ring has been written since, is written again. */
const RENEWED_AT = 0.75;

const RING_BYTES_PER_BUCKET = 2048;
/** Eight slots, each a hash and a position. */
const BUCKET_WORDS = 16;
const EMPTY = 0;

export class TextCache {
  #ring = Buffer.alloc(0);
  readonly #index: Float64Array;
  /** Positions count on from one lap to the next. They start with the second, so that `EMPTY` is the oldest. */
  #end: number;

  /** The ring must have room for its longest entry. */
  constructor(private readonly ringBytes: number) {
    this.#index = new Float64Array(Math.ceil(ringBytes / RING_BYTES_PER_BUCKET) * BUCKET_WORDS);
    this.#end = ringBytes;
  }

  get(key: string): string | undefined {
    const hash = hashOf(key);
    const slot = this.#slotOf(hash);
    const position = this.#positionIn(slot, hash);
    if (position === EMPTY) return undefined;
    const at = position % this.ringBytes;
    const entry = this.#ring.toString('utf8', at + HEAD_BYTES, at + HEAD_BYTES + this.#ring.readUInt16LE(at + 2));
    if (this.#ring.readUInt16LE(at + 4) !== key.length || !entry.startsWith(key)) return undefined;
    const text = entry.slice(key.length);
    if (this.#isOld(position)) this.set(key, text);
    return text;
  }

  /** A very long text is not kept. */
  set(key: string, text: string): void {
    const entry = key + text;
    const length = Buffer.byteLength(entry);
    if (length > MAX_ENTRY_BYTES) {
      this.delete(key);
      return;
    }
    const hash = hashOf(key);
    const slot = this.#slotOf(hash);
    let position = this.#positionIn(slot, hash);
    if (position === EMPTY || this.#isOld(position) || this.#ring.readUInt16LE(position % this.ringBytes) < length) {
      position = this.#append(length + SPARE_BYTES);
      this.#index[slot] = hash;
      this.#index[slot + 1] = position;
    }
    const at = position % this.ringBytes;
    this.#ring.writeUInt16LE(length, at + 2);
    this.#ring.writeUInt16LE(key.length, at + 4);
    this.#ring.write(entry, at + HEAD_BYTES, length);
  }

  delete(key: string): void {
    const hash = hashOf(key);
    const slot = this.#slotOf(hash);
    if (this.#index[slot] === hash) this.#index[slot + 1] = EMPTY;
  }

  /** The slot that has this hash, or else its bucket's oldest. */
  #slotOf(hash: number): number {
    const index = this.#index;
    const bucket = ((hash >>> 8) % (index.length / BUCKET_WORDS)) * BUCKET_WORDS;
    let oldest = bucket;
    for (let slot = bucket; slot < bucket + BUCKET_WORDS; slot += 2) {
      if (index[slot] === hash) return slot;
      if ((index[slot + 1] as number) < (index[oldest + 1] as number)) oldest = slot;
    }
    return oldest;
  }

  #positionIn(slot: number, hash: number): number {
    const position = this.#index[slot + 1] as number;
    return this.#index[slot] === hash && position >= this.#end - this.ringBytes ? position : EMPTY;
  }

  #isOld(position: number): boolean {
    return this.#end - position > RENEWED_AT * this.ringBytes;
  }

  #append(room: number): number {
    const bytes = HEAD_BYTES + room;
    const left = this.ringBytes - (this.#end % this.ringBytes);
    const position = this.#end + (bytes > left ? left : 0);
    const at = position % this.ringBytes;
    this.#end = position + bytes;
    if (at + bytes > this.#ring.length) {
      const larger = Buffer.allocUnsafeSlow(Math.min(GROWTH * (at + bytes), this.ringBytes));
      this.#ring.copy(larger);
      this.#ring = larger;
    }
    this.#ring.writeUInt16LE(room, at);
    return position;
  }
}
