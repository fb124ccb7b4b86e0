import type { Entry, Store, Write } from '../../src/ports/store.js';

/** A `Store` in memory. It outlives `close`, as a disk outlives a process, so a restarted shard can be given it again. */
export class MemoryStore implements Store {
  #values = new Map<string, string>();
  #sortedKeys: string[] = [];

  async getMany(keys: readonly string[]): Promise<(string | undefined)[]> {
    return keys.map((key) => this.#values.get(key));
  }

  async scan(from: string, to: string, limit: number): Promise<Entry[]> {
    const start = this.#positionOf(from);
    const end = Math.min(this.#positionOf(to), start + Math.max(limit, 0));
    return this.#sortedKeys.slice(start, end).map((key) => [key, this.#values.get(key)!]);
  }

  async commit(writes: readonly Write[]): Promise<void> {
    for (const [key, value] of writes) {
      if (value !== undefined) {
        if (!this.#values.has(key)) this.#sortedKeys.splice(this.#positionOf(key), 0, key);
        this.#values.set(key, value.toString());
      } else if (this.#values.delete(key)) {
        this.#sortedKeys.splice(this.#positionOf(key), 1);
      }
    }
  }

  async close(): Promise<void> {}

  /** Another store with what this one holds now. */
  clone(): MemoryStore {
    const copy = new MemoryStore();
    copy.#values = new Map(this.#values);
    copy.#sortedKeys = [...this.#sortedKeys];
    return copy;
  }

  /** How many keys sort before `key`. */
  #positionOf(key: string): number {
    let low = 0;
    for (let high = this.#sortedKeys.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#sortedKeys[middle]! < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
