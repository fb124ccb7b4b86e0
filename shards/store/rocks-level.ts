// RocksDB on Node 20: the native half of the `rocksdb` package, which scripts/rocksdb.ts puts in dist/. Its JavaScript
// half checks and copies every operation, and hands a scan over one entry a tick, so the store calls the binding itself.
import { packageFile } from '../../src/base/package-file.js';
import type { Entry, Write } from '../../src/ports/store.js';
import type { Database, Opening } from './rocks-binding.js';
import { loadNative } from './rocks-native.js';
import { checkTables, type Table } from './rocks-tables.js';

type Handle = { readonly opaque: 'database' };
type Cursor = { readonly opaque: 'cursor' };
type Batch = { readonly opaque: 'batch' };
type Callback<T = void> = (error: Error | null, value: T) => void;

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
  db_init(): Handle;
  db_open(handle: Handle, folder: string, options: Opening & { blockSize: number }, done: Callback): void;
  db_close(handle: Handle, done: Callback): void;
  db_get_property(handle: Handle, name: string): string;
  db_get_many(
    handle: Handle,
    keys: readonly string[],
    options: { asBuffer: false },
    done: Callback<(string | undefined)[]>,
  ): void;
  iterator_init(handle: Handle, options: CursorOptions): Cursor;
  /** `reversed` is the keys and values in turn, read from its end. */
  iterator_next(cursor: Cursor, done: (error: Error | null, reversed: string[], finished: boolean) => void): void;
  iterator_end(cursor: Cursor, done: Callback): void;
  batch_init(handle: Handle): Batch;
  batch_put(batch: Batch, key: string, value: string | Buffer): void;
  batch_del(batch: Batch, key: string): void;
  batch_clear(batch: Batch): void;
  batch_write(batch: Batch, options: { sync: boolean }, done: Callback): void;
}

const BLOCK_BYTES = 8192;
// What a scan takes in one trip to the thread pool. A longer one makes more trips.
const TRIP_BYTES = 1024 * 1024;
// The binding reads a limit as a 32-bit integer.
const MAX_LIMIT = 2 ** 31 - 1;

const binding = loadNative<Binding>((libc) => {
  const platform = process.platform === 'darwin' ? 'darwin-x64+arm64' : `${process.platform}-${process.arch}`;
  return packageFile(`dist/rocksdb/${platform}/node.napi${libc ? `.${libc}` : ''}.node`);
});

export async function openLevel(folder: string, opening: Opening): Promise<Database> {
  const handle = await openHandle(folder, opening);
  try {
    checkTables(folder, () => tablesOf(handle), opening.checkedBytes);
  } catch (error) {
    await closeHandle(handle);
    throw error;
  }
  return new LevelDatabase(handle, folder, opening);
}

class LevelDatabase implements Database {
  // V8 cannot see a batch's native memory and would be slow to collect it, so one batch serves every commit.
  readonly #batch: Batch;
  #hasWritten = false;

  constructor(
    private readonly handle: Handle,
    private readonly folder: string,
    private readonly opening: Opening,
  ) {
    this.#batch = binding.batch_init(handle);
  }

  getMany(keys: readonly string[]): Promise<(string | undefined)[]> {
    return called((done) => binding.db_get_many(this.handle, keys, { asBuffer: false }, done));
  }

  async scan(from: string, to: string, limit: number): Promise<Entry[]> {
    const cursor = binding.iterator_init(this.handle, {
      gte: from,
      lt: to,
      limit: Math.min(limit, MAX_LIMIT),
      highWaterMark: TRIP_BYTES,
      fillCache: true,
      keyAsBuffer: false,
      valueAsBuffer: false,
    });
    try {
      const entries: Entry[] = [];
      for (let finished = false; !finished && entries.length < limit; ) finished = await readInto(entries, cursor);
      return entries;
    } finally {
      await called((done) => binding.iterator_end(cursor, done));
    }
  }

  commit(writes: readonly Write[]): Promise<void> {
    this.#hasWritten = true;
    binding.batch_clear(this.#batch);
    for (const [key, value] of writes) {
      if (value === undefined) binding.batch_del(this.#batch, key);
      else binding.batch_put(this.#batch, key, value);
    }
    return called((done) => binding.batch_write(this.#batch, { sync: true }, done));
  }

  async close(): Promise<void> {
    await closeHandle(this.handle);
    // The binding has no flush, and its compaction would rewrite a whole level. But opening turns the log into a table.
    if (this.#hasWritten) await closeHandle(await openHandle(this.folder, this.opening));
  }
}

async function openHandle(folder: string, opening: Opening): Promise<Handle> {
  const handle = binding.db_init();
  // With no `infoLogLevel` it keeps no info log.
  await called((done) => binding.db_open(handle, folder, { ...opening, blockSize: BLOCK_BYTES }, done));
  return handle;
}

const closeHandle = (handle: Handle): Promise<void> => called((done) => binding.db_close(handle, done));

function tablesOf(handle: Handle): Table[] {
  const lines = binding.db_get_property(handle, 'rocksdb.sstables').matchAll(/^ (\d+):(\d+)\[/gm);
  return [...lines].map(([, number = '', bytes]) => ({ name: `${number.padStart(6, '0')}.sst`, bytes: Number(bytes) }));
}

/** Appends the cursor's next entries, and says whether they were its last. */
function readInto(entries: Entry[], cursor: Cursor): Promise<boolean> {
  return new Promise((resolve, reject) => {
    binding.iterator_next(cursor, (error, reversed, finished) => {
      if (error) return reject(error);
      for (let i = reversed.length - 1; i > 0; i -= 2) entries.push([reversed[i] as string, reversed[i - 1] as string]);
      resolve(finished);
    });
  });
}

function called<T = void>(start: (done: Callback<T>) => void): Promise<T> {
  return new Promise((resolve, reject) => start((error, value) => (error ? reject(error) : resolve(value))));
}
