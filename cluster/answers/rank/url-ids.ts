// Numbers URLs from 1 without keeping their text, at 16 to 24 bytes each. Two URLs with one 64-bit hash share a
// number: among 10 million, the chance that any two do is about 1 in 370,000.
import { Column } from './column.js';

export class UrlIds {
  count = 0;
  readonly #high = new Column();
  readonly #low = new Column();
  /** Open addressing, at most half full. */
  #slots = new Int32Array(1024);
  #lastHigh = 0;
  #lastLow = 0;

  /** 0 where the key was never added. */
  find(key: string): number {
    return this.#slots[this.#slotOf(key)] as number;
  }

  add(key: string): number {
    const slot = this.#slotOf(key);
    const known = this.#slots[slot];
    if (known) return known;
    const id = ++this.count;
    this.#high.set(id, this.#lastHigh);
    this.#low.set(id, this.#lastLow);
    this.#slots[slot] = id;
    if (2 * id > this.#slots.length) this.#grow();
    return id;
  }

  #slotOf(key: string): number {
    this.#hash(key);
    const mask = this.#slots.length - 1;
    for (let slot = this.#lastLow & mask; ; slot = (slot + 1) & mask) {
      const id = this.#slots[slot] as number;
      if (id === 0 || (this.#low.get(id) === this.#lastLow && this.#high.get(id) === this.#lastHigh)) return slot;
    }
  }

  #hash(key: string): void {
    let high = key.length;
    let low = 0x2545f491;
    for (let at = 0; at < key.length; at++) {
      const code = key.charCodeAt(at);
      high = Math.imul(high ^ code, 0x9e3779b1);
      high ^= high >>> 15;
      low = Math.imul(low ^ code, 0x85ebca6b);
      low ^= low >>> 13;
    }
    this.#lastHigh = high;
    this.#lastLow = low;
  }

  #grow(): void {
    const slots = new Int32Array(2 * this.#slots.length);
    const mask = slots.length - 1;
    for (let id = 1; id <= this.count; id++) {
      let slot = this.#low.get(id) & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = id;
    }
    this.#slots = slots;
  }
}
