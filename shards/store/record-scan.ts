// Reads records in the order of their keys, without the rows between them. A page's links can be many megabytes.
import { END, type Entry, type Store } from '../../src/ports/store.js';
import { rangeOfKey, recordsPrefix, TRUTH_END } from './keys.js';

/** The next records at or after `from`, all of one range. Empty only where there are no more. */
export async function recordsFrom(store: Store, from: string, limit: number): Promise<Entry[]> {
  for (let start = from; ; ) {
    const [next] = await store.scan(start, TRUTH_END, 1);
    if (!next) return [];
    const prefix = recordsPrefix(rangeOfKey(next[0]));
    const entries = await store.scan(next[0].startsWith(prefix) ? next[0] : prefix, prefix + END, limit);
    if (entries.length > 0) return entries;
    start = prefix + END;
  }
}
