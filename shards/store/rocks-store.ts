import { mkdirSync, realpathSync } from 'node:fs';
import { ShoalError } from '../../src/base/errors.js';
import { FILE_SHARES } from '../../src/net/fetch/open-files.js';
import type { Entry, Store, Write } from '../../src/ports/store.js';
import { gatheringReads } from './gathered-reads.js';
import { type Database, loadBinding, type Opening } from './rocks-binding.js';
import { explainRocksError, storeBusy } from './rocks-errors.js';
import { holdsStore, seal, tableBytesIn, unseal, versionOf } from './rocks-folder.js';

const MIB = 1024 * 1024;

// RocksDB holds up to two write buffers, the cache, and the index and filter of each open table file.
// Checking 32 MiB of tables takes a tenth of a second, and covers a crawl of some ten thousand pages.
const TUNING: Opening = {
  readOnly: false,
  writeBufferSize: 16 * MIB,
  cacheSize: 16 * MIB,
  maxOpenFiles: FILE_SHARES.store,
  checkedBytes: 32 * MIB,
};

// Every four write buffers are merged with all of RocksDB's first level, which grows to 256 MiB. So a small buffer costs
// a large store many times the work, and a large buffer would cost a small crawl memory. The bindings cannot change
// the size of an open store's buffer, so a store that has grown large is opened again.
const LARGE_TUNING: Opening = { ...TUNING, writeBufferSize: 32 * MIB, cacheSize: 32 * MIB };
const LARGE_FROM_BYTES = 128 * MIB;
const COMMITS_PER_MEASURING = 32;

// A reader starts again if a writer changed the tables while it opened them, which a busy one does every few seconds.
const MAX_READ_TRIES = 50;

// The folders that this process writes. One of the bindings would let it open them twice.
const written = new Set<string>();

export class RocksStore implements Store {
  #database: Database;
  /** A writer's folder, with no link in it. */
  readonly #writtenPath: string | undefined;
  readonly #underWay = new Set<Promise<unknown>>();
  #lastCommit: Promise<void> = Promise.resolve();
  #closed: Promise<void> | undefined;
  readonly #readGathered = gatheringReads((keys) => this.#database.getMany(keys));

  /** The size at which it is to be opened again, if it has not been. */
  #largeFromBytes: number | undefined;
  #commits = 0;
  /** Calls wait for this. If it fails, so do all that follow. */
  #reopening: Promise<void> | undefined;

  private constructor(
    database: Database,
    private readonly folder: string,
    writtenPath?: string,
    largeFromBytes?: number,
  ) {
    this.#database = database;
    this.#writtenPath = writtenPath;
    this.#largeFromBytes = largeFromBytes;
  }

  /**
   * `write` creates the store if need be, and locks it. `read` changes nothing, and sees no later commit, whatever a
   * writer does meanwhile. `verify` is `read` for one who will scan it all: on Node 20 it checks every table first.
   */
  static async open(
    folder: string,
    mode: 'write' | 'read' | 'verify',
    largeFromBytes = LARGE_FROM_BYTES,
  ): Promise<RocksStore> {
    try {
      if (mode !== 'write') {
        const checkedBytes = mode === 'verify' ? Number.POSITIVE_INFINITY : TUNING.checkedBytes;
        return new RocksStore(await openReader(folder, checkedBytes), folder);
      }
      mkdirSync(folder, { recursive: true });
      const path = realpathSync(folder);
      if (written.has(path)) throw storeBusy(folder);
      const isLarge = tableBytesIn(path) >= largeFromBytes;
      const database = await openWriter(path, isLarge ? LARGE_TUNING : TUNING);
      return new RocksStore(database, folder, path, isLarge ? undefined : largeFromBytes);
    } catch (error) {
      throw explainRocksError(error, folder);
    }
  }

  getMany(keys: readonly string[]): Promise<(string | undefined)[]> {
    return this.#run(async () => (keys.length === 0 ? [] : this.#readGathered(keys)));
  }

  scan(from: string, to: string, limit: number): Promise<Entry[]> {
    return this.#run(async () => (limit <= 0 || from >= to ? [] : this.#database.scan(from, to, limit)));
  }

  commit(writes: readonly Write[]): Promise<void> {
    if (++this.#commits % COMMITS_PER_MEASURING === 0) this.#reopenIfLarge();
    return this.#run(async () => {
      if (this.#writtenPath === undefined) throw new Error('It was opened for reading');
      // A failed write can leave a torn record in RocksDB's log, and recovery would drop all that follows it.
      // Chaining makes every later commit fail with the same error, until the store is opened again.
      this.#lastCommit = this.#lastCommit.then(() => this.#database.commit(writes));
      return this.#lastCommit;
    });
  }

  close(): Promise<void> {
    this.#closed ??= Promise.allSettled([...this.#underWay, this.#reopening]).then(async () => {
      if (this.#reopening) return;
      await (this.#writtenPath ? closeWriter(this.#database, this.#writtenPath) : this.#database.close());
    });
    return this.#closed;
  }

  #reopenIfLarge(): void {
    const path = this.#writtenPath;
    if (this.#closed || !path || this.#largeFromBytes === undefined || tableBytesIn(path) < this.#largeFromBytes)
      return;
    this.#largeFromBytes = undefined;
    this.#reopening = Promise.allSettled(this.#underWay).then(async () => {
      await closeWriter(this.#database, path);
      this.#database = await openWriter(path, { ...LARGE_TUNING, checkedBytes: 0 });
      this.#reopening = undefined;
    });
  }

  async #run<T>(start: () => Promise<T>): Promise<T> {
    if (this.#closed) {
      throw new ShoalError('STORE_CLOSED', 'halted', `The store in ${this.folder} has been closed. Ask again.`);
    }
    const call = this.#reopening ? this.#reopening.then(start) : start();
    this.#underWay.add(call);
    try {
      return await call;
    } catch (error) {
      throw explainRocksError(error, this.folder);
    } finally {
      this.#underWay.delete(call);
    }
  }
}

async function openWriter(path: string, opening: Opening): Promise<Database> {
  written.add(path);
  try {
    if (!holdsStore(path)) unseal(path);
    return await (await loadBinding())(path, opening);
  } catch (error) {
    written.delete(path);
    throw error;
  }
}

async function closeWriter(database: Database, path: string): Promise<void> {
  try {
    await database.close();
    seal(path);
  } catch {
    // The log has every commit, so a flush that fails, as on a full disk, loses nothing.
  } finally {
    written.delete(path);
  }
}

async function openReader(folder: string, checkedBytes: number): Promise<Database> {
  const open = await loadBinding();
  for (let tries = 0; tries < MAX_READ_TRIES; tries++) {
    const version = versionOf(folder);
    try {
      if (!holdsStore(folder)) {
        const message = `There is no store in ${folder}. Its shard has not started yet, or keeps its files elsewhere.`;
        throw new ShoalError('NO_STORE', 'halted', message);
      }
      const database = await open(realpathSync(folder), { ...TUNING, readOnly: true, maxOpenFiles: -1, checkedBytes });
      if (versionOf(folder) === version) return database;
      await database.close();
    } catch (error) {
      if (versionOf(folder) === version) throw error;
    }
  }
  throw storeBusy(folder);
}
