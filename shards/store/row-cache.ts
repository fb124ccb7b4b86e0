// The rows that the write buffer keeps in memory beside its uncommitted ones. Each one here makes every collection of V8's
// old generation longer, so it keeps only the kinds that are read again soon.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { isSiteKey, kindOfKey } from '../model/keys.js';

// Most rows are a few hundred bytes. The few large ones, such as a long robots.txt, get a small cache of their own.
const SMALL_ROW_BYTES = 2048;
const LARGE_ROWS = 128;
const HOST_ROWS = 30_000;
// Room for the records that every open host has read ahead.
const RECORDS = 16_000;

export class RowCache<Value> {
  readonly #records = new BoundedCache<string, Value>(RECORDS);
  /** What is known of hosts, origins and sites. */
  readonly #small = new BoundedCache<string, Value>(HOST_ROWS);
  readonly #large = new BoundedCache<string, Value>(LARGE_ROWS);

  get(key: string): Value | undefined {
    const value = this.#cacheFor(key)?.get(key);
    return value === undefined ? this.#large.get(key) : value;
  }

  loaded(key: string, value: Value, bytes: number): void {
    const cache = this.#cacheFor(key);
    if (!cache) return;
    const isSmall = bytes <= SMALL_ROW_BYTES;
    (isSmall ? this.#large : cache).delete(key);
    (isSmall ? cache : this.#large).set(key, value);
  }

  /** A record that has been written is done with, or waits in a long queue. */
  written(key: string, value: Value, bytes: number): void {
    if (kindOfKey(key) !== 'record') {
      this.loaded(key, value, bytes);
      return;
    }
    this.#records.delete(key);
    this.#large.delete(key);
  }

  #cacheFor(key: string): BoundedCache<string, Value> | undefined {
    const kind = kindOfKey(key);
    if (kind === 'record') return this.#records;
    return isSiteKey(key) || (kind !== undefined && kind !== 'links') ? this.#small : undefined;
  }
}
