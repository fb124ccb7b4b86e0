import QuickLRU from 'quick-lru';

/** Keeps between `capacity / 2` and `capacity` of the most recently used entries. */
export class BoundedCache<Key, Value> extends QuickLRU<Key, Value> {
  constructor(capacity: number) {
    // The library holds two generations of this size.
    super({ maxSize: capacity / 2 });
  }
}
