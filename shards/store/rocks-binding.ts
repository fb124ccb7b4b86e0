// The native half of the `rocksdb` package. Its JavaScript half checks and copies every operation, and hands a scan
// over one entry a tick, so the store calls the binding itself. Nothing here checks its arguments: a call on a
// closed database crashes the process.
import { createRequire } from 'node:module';

export type Database = { readonly opaque: 'database' };
export type Cursor = { readonly opaque: 'cursor' };
export type Batch = { readonly opaque: 'batch' };

export type Callback<T = void> = (error: Error | null, value: T) => void;

export type OpenOptions = Readonly<{
  readOnly: boolean;
  createIfMissing: boolean;
  writeBufferSize: number;
  cacheSize: number;
  blockSize: number;
  maxOpenFiles: number;
}>;

type CursorOptions = Readonly<{
  gte: string;
  lt: string;
  limit: number;
  highWaterMark: number;
  fillCache: boolean;
  keyAsBuffer: false;
  valueAsBuffer: false;
}>;

interface Binding {
  db_init(): Database;
  db_open(database: Database, folder: string, options: OpenOptions, done: Callback): void;
  db_close(database: Database, done: Callback): void;
  db_get_many(
    database: Database,
    keys: readonly string[],
    options: { asBuffer: false },
    done: Callback<(string | undefined)[]>,
  ): void;
  iterator_init(database: Database, options: CursorOptions): Cursor;
  /** `reversed` is the keys and values in turn, read from its end. */
  iterator_next(cursor: Cursor, done: (error: Error | null, reversed: string[], finished: boolean) => void): void;
  iterator_end(cursor: Cursor, done: Callback): void;
  batch_init(database: Database): Batch;
  batch_put(batch: Batch, key: string, value: string | Buffer): void;
  batch_del(batch: Batch, key: string): void;
  batch_clear(batch: Batch): void;
  batch_write(batch: Batch, options: { sync: boolean }, done: Callback): void;
}

export const binding: Binding = createRequire(import.meta.url)('rocksdb/binding.js');

export function called<T = void>(start: (done: Callback<T>) => void): Promise<T> {
  return new Promise((resolve, reject) => start((error, value) => (error ? reject(error) : resolve(value))));
}
