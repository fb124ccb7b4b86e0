import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ShoalError } from '../../src/errors.js';
import { FILE_SHARES } from '../../src/fetch/open-files.js';
import type { Entry, Store, Write } from '../../src/ports/store.js';
import { type Batch, binding, type Cursor, called, type Database, type OpenOptions } from './rocks-binding.js';
import { explainRocksError } from './rocks-errors.js';

const MIB = 1024 * 1024;

// RocksDB holds up to two write buffers, the cache, and the index and filter of each open table file.
// With no `infoLogLevel` it keeps no info log.
const TUNING = { writeBufferSize: 16 * MIB, cacheSize: 16 * MIB, blockSize: 8192, maxOpenFiles: FILE_SHARES.store };

// Every four write buffers are merged with all of RocksDB's first level, which grows to 256 MiB. So a small buffer costs
// a large store many times the work, and a large buffer would cost a small crawl memory. The binding cannot change
// the size of an open store's buffer, so a store that has grown large is opened again.
const LARGE_TUNING = { ...TUNING, writeBufferSize: 64 * MIB, cacheSize: 32 * MIB };
const LARGE_FROM_BYTES = 128 * MIB;
const COMMITS_PER_MEASURING = 32;

// What a scan takes in one trip to the thread pool. A longer one makes more trips.
const TRIP_BYTES = MIB;
// The binding reads a limit as a 32-bit integer.
const MAX_LIMIT = 2 ** 31 - 1;

export class RocksStore implements Store {
  #database: Database;
  readonly #folder: string;
  // V8 cannot see a batch's native memory and would be slow to collect it, so one batch serves every commit.
  #batch: Batch;
  readonly #underWay = new Set<Promise<unknown>>();
  #lastCommit: Promise<void> = Promise.resolve();
  #closed: Promise<void> | undefined;

  /** The size at which it is to be opened again, if it has not been. */
  #largeFromBytes: number | undefined;
  #commits = 0;
  /** Calls wait for this. If it fails, so do all that follow. */
  #reopening: Promise<void> | undefined;

  private constructor(database: Database, folder: string, largeFromBytes: number | undefined) {
    this.#database = database;
    this.#folder = folder;
    this.#largeFromBytes = largeFromBytes;
    this.#batch = binding.batch_init(database);
  }

  /** `write` creates the store if need be, and locks it. `read` changes nothing, and sees no later commit. */
  static async open(folder: string, mode: 'write' | 'read', largeFromBytes = LARGE_FROM_BYTES): Promise<RocksStore> {
    const readOnly = mode === 'read';
    if (readOnly && !existsSync(join(folder, 'CURRENT'))) {
      const message = `There is no store in ${folder}. Its shard has not started yet, or keeps its files elsewhere.`;
      throw new ShoalError('NO_STORE', 'halted', message);
    }
    try {
      if (!readOnly) mkdirSync(folder, { recursive: true });
      const isLarge = !readOnly && tableBytesIn(folder) >= largeFromBytes;
      const database = await openDatabase(folder, {
        ...(isLarge ? LARGE_TUNING : TUNING),
        readOnly,
        createIfMissing: !readOnly,
      });
      return new RocksStore(database, folder, isLarge ? undefined : largeFromBytes);
    } catch (error) {
      throw explainRocksError(error, folder);
    }
  }

  getMany(keys: readonly string[]): Promise<(string | undefined)[]> {
    return this.#run(async () => {
      if (keys.length === 0) return [];
      return called((done) => binding.db_get_many(this.#database, keys, { asBuffer: false }, done));
    });
  }

  scan(from: string, to: string, limit: number): Promise<Entry[]> {
    return this.#run(async () => {
      if (limit <= 0 || from >= to) return [];
      const cursor = binding.iterator_init(this.#database, {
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
    });
  }

  commit(writes: readonly Write[]): Promise<void> {
    if (++this.#commits % COMMITS_PER_MEASURING === 0) this.#reopenIfLarge();
    return this.#run(() => {
      // A failed write can leave a torn record in RocksDB's log, and recovery would drop all that follows it.
      // Chaining makes every later commit fail with the same error, until the store is opened again.
      this.#lastCommit = this.#lastCommit.then(() => this.#write(writes));
      return this.#lastCommit;
    });
  }

  close(): Promise<void> {
    this.#closed ??= Promise.allSettled([...this.#underWay, this.#reopening]).then(() =>
      this.#reopening ? undefined : called((done) => binding.db_close(this.#database, done)),
    );
    return this.#closed;
  }

  #reopenIfLarge(): void {
    if (this.#closed || this.#largeFromBytes === undefined || tableBytesIn(this.#folder) < this.#largeFromBytes) return;
    this.#largeFromBytes = undefined;
    this.#reopening = Promise.allSettled(this.#underWay).then(async () => {
      await called((done) => binding.db_close(this.#database, done));
      this.#database = await openDatabase(this.#folder, { ...LARGE_TUNING, readOnly: false, createIfMissing: false });
      this.#batch = binding.batch_init(this.#database);
      this.#reopening = undefined;
    });
  }

  #write(writes: readonly Write[]): Promise<void> {
    binding.batch_clear(this.#batch);
    for (const [key, value] of writes) {
      if (value === undefined) binding.batch_del(this.#batch, key);
      else binding.batch_put(this.#batch, key, value);
    }
    return called((done) => binding.batch_write(this.#batch, { sync: true }, done));
  }

  async #run<T>(start: () => Promise<T>): Promise<T> {
    if (this.#closed) {
      throw new ShoalError('STORE_CLOSED', 'halted', `The store in ${this.#folder} has been closed. Ask again.`);
    }
    const call = this.#reopening ? this.#reopening.then(start) : start();
    this.#underWay.add(call);
    try {
      return await call;
    } catch (error) {
      throw explainRocksError(error, this.#folder);
    } finally {
      this.#underWay.delete(call);
    }
  }
}

async function openDatabase(folder: string, options: OpenOptions): Promise<Database> {
  const database = binding.db_init();
  // Within one process RocksDB tells its locks apart by their paths, so a folder must have one spelling.
  await called((done) => binding.db_open(database, realpathSync(folder), options, done));
  return database;
}

/** RocksDB deletes files as it compacts. A folder that cannot be read is for its next call to report. */
function tableBytesIn(folder: string): number {
  try {
    const tables = readdirSync(folder).filter((name) => name.endsWith('.sst'));
    return tables.reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
  } catch {
    return 0;
  }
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
