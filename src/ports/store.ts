// An ordered key-value store. Keys are ASCII, so every language sorts them alike.
export type Entry = readonly [key: string, value: string];

/** `undefined` deletes the key. A Buffer is UTF-8, and may be reused once the commit has ended. */
export type Write = readonly [key: string, value: string | Buffer | undefined];

export interface Store {
  getMany(keys: readonly string[]): Promise<(string | undefined)[]>;
  /** The first `limit` entries with `from <= key < to`. Fewer only where there are no more. */
  scan(from: string, to: string, limit: number): Promise<Entry[]>;
  /** All or nothing. Resolves once the writes would survive a power cut. */
  commit(writes: readonly Write[]): Promise<void>;
  /** Waits for the calls that are under way. */
  close(): Promise<void>;
}

/** Sorts after every character of a key, so `prefix + END` bounds all keys with that prefix. */
export const END = '\x7f';

/** The least key that sorts after `key`. */
export const keyAfter = (key: string): string => `${key}\x01`;

/** Every entry with `from <= key < to`, a batch at a time. */
export async function* scanAll(store: Store, from: string, to: string, batchSize: number): AsyncIterable<Entry[]> {
  for (let next = from; ; ) {
    const entries = await store.scan(next, to, batchSize);
    const last = entries.at(-1);
    if (last === undefined) return;
    yield entries;
    if (entries.length < batchSize) return;
    next = keyAfter(last[0]);
  }
}
