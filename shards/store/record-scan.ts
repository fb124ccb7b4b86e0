// Reads records in the order of their keys, without the rows between them. A page's links can be many megabytes.
import { MAX_LINKS_PER_PAGE } from '../../src/content/links/scanned.js';
import { END, type Entry, type Store } from '../../src/ports/store.js';
import { kindOfKey, rangeOfKey, recordsPrefix, TRUTH_END } from '../model/keys.js';
import type { UrlRecord } from '../model/record.js';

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

/** The first of the rows, at least one, whose pages have no more links together than one page may have. */
export function withFewLinks(entries: readonly Entry[]): readonly Entry[] {
  let links = 0;
  const end = entries.findIndex(([key, text]) => {
    if (kindOfKey(key) === 'record') links += (JSON.parse(text) as UrlRecord).result?.links ?? 0;
    return links > MAX_LINKS_PER_PAGE;
  });
  return end < 0 ? entries : entries.slice(0, Math.max(end, 1));
}
