// RocksDB from Node 22 on: the native half of `@harperfast/rocksdb-js`. Its JavaScript half has room for 4 kB of keys,
// which a URL can pass, so the store calls the binding itself. package.json therefore pins the exact version.
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { orUndefined } from '../../src/base/errors.js';
import type { Entry, Write } from '../../src/ports/store.js';
import type { Database, Opening } from './rocks-binding.js';
import { loadNative } from './rocks-native.js';

type Reject = (error: unknown) => void;
/** The binding reads a buffer that has an `end` only so far. */
type Bytes = Buffer & { start?: number; end?: number };

interface Handle {
  open(folder: string, options: Record<string, string | number | boolean>): void;
  close(): void;
  setDefaultKeyBuffer(keys: Buffer): void;
  setDefaultValueBuffer(values: Buffer): void;
  setIteratorState(lengths: Buffer): void;
  getDBIntProperty(name: string): number | undefined;
  /** `packed` is each value's length in 32 bits, negative for none, and then the values. */
  getMany(keys: Buffer, ends: Int32Array, count: number, resolve: (packed: Buffer) => void, reject: Reject): void;
  syncWal(resolve: () => void, reject: Reject): void;
  flush(resolve: () => void, reject: Reject, options: { allowWriteStall: boolean }): void;
}

interface Transaction {
  putSync(key: Bytes, value: Bytes): void;
  removeSync(key: Bytes): void;
  commit(resolve: () => void, reject: Reject): void;
  abort(): void;
}

interface Cursor {
  /** An entry that fits is left in the handle's buffers, and the answer is `ITERATOR_RESULT_FAST`. */
  next(): number | { key: Buffer; value: Buffer };
  return(): void;
}

interface Binding {
  Database: new () => Handle;
  Transaction: new (handle: Handle, options: { disableSnapshot: boolean }) => Transaction;
  /** The bounds are places in the handle's key buffer. */
  Iterator: new (
    handle: Handle,
    flags: number,
    fromEnd: number,
    toStart: number,
    toEnd: number,
  ) => Cursor;
  constants: Record<'ITERATOR_INCLUDE_VALUES_FLAG' | 'ITERATOR_RESULT_FAST', number>;
  config(options: Record<string, number>): void;
  shutdownOnExit(): void;
}

const PACKAGE = '@harperfast/rocksdb-js';
const BUFFER_BYTES = 64 * 1024;
const MAX_BYTES_PER_CHARACTER = 3;
// A scan runs on the calling thread, so it gives way to other work after this much.
const ENTRIES_PER_TURN = 1000;
const HEADERS_ONLY = 5;

const binding = loadNative<Binding>((libc) => {
  const beside = createRequire(createRequire(import.meta.url).resolve(PACKAGE));
  return beside.resolve(`${PACKAGE}-${process.platform}-${process.arch}${libc ? `-${libc}` : ''}`);
});
// RocksDB's threads must have ended before the process frees what they use.
process.on('exit', () => binding.shutdownOnExit());

// One cache serves every store of the process.
let cacheBytes = 0;

export async function openHarper(folder: string, opening: Opening): Promise<Database> {
  cacheBytes = Math.max(cacheBytes, opening.cacheSize);
  binding.config({ blockCacheSize: cacheBytes, commitThreads: 1 });
  if (opening.readOnly) return new HarperDatabase(openReader(folder));
  const handle = openHandle(folder, {
    // Commits never overlap. An optimistic one would still be checked against old write buffers, kept for that.
    mode: 'pessimistic',
    maxWriteBufferSizeToMaintain: 1,
    maxWriteBufferNumber: 2,
    writeBufferSize: opening.writeBufferSize,
    maxOpenFiles: opening.maxOpenFiles,
  });
  return new HarperDatabase(handle);
}

/**
 * Large values lie in blob files, which only a secondary instance opens at once, and so keeps from a writer. But that
 * takes a missing file for one still to come, and shows an older state. So a plain reader says what it should show.
 */
function openReader(folder: string): Handle {
  const openPlain = (): Handle => openHandle(folder, { readOnly: true, maxOpenFiles: -1 });
  const secondaryPath = orUndefined(() => mkdtempSync(join(tmpdir(), 'shoal-reader-')));
  if (secondaryPath === undefined) return openPlain();
  try {
    const plain = openPlain();
    const expected = filesOf(plain);
    plain.close();
    const secondary = openHandle(folder, { readOnly: true, secondaryPath });
    if (filesOf(secondary) === expected) return secondary;
    secondary.close();
    throw new Error('Corruption: a blob file is missing or cut');
  } finally {
    // It holds only an info log.
    rmSync(secondaryPath, { recursive: true, force: true });
  }
}

const filesOf = (handle: Handle): string =>
  ['live-sst-files-size', 'live-blob-file-size'].map((name) => handle.getDBIntProperty(`rocksdb.${name}`)).join();

function openHandle(folder: string, options: Parameters<Handle['open']>[1]): Handle {
  const handle = new binding.Database();
  handle.open(folder, { name: 'default', compression: 'lz4', infoLogLevel: HEADERS_ONLY, ...options });
  return handle;
}

class HarperDatabase implements Database {
  #keys: Bytes = Buffer.alloc(0);
  readonly #values: Bytes = Buffer.allocUnsafeSlow(BUFFER_BYTES);
  /** Of the key and the value that a cursor has left in the buffers. */
  readonly #lengths = new Uint32Array(new ArrayBuffer(8));

  constructor(private readonly handle: Handle) {
    this.#makeRoomForKeys(BUFFER_BYTES / MAX_BYTES_PER_CHARACTER);
    handle.setDefaultValueBuffer(this.#values);
    handle.setIteratorState(Buffer.from(this.#lengths.buffer));
  }

  async getMany(keys: readonly string[]): Promise<(string | undefined)[]> {
    let end = 0;
    const ends = Int32Array.from(keys, (key) => (end += Buffer.byteLength(key)));
    const packed = await new Promise<Buffer>((resolve, reject) => {
      this.handle.getMany(Buffer.from(keys.join('')), ends, keys.length, resolve, reject);
    });
    let at = keys.length * Int32Array.BYTES_PER_ELEMENT;
    return keys.map((_, index) => {
      const length = packed.readInt32LE(index * Int32Array.BYTES_PER_ELEMENT);
      if (length < 0) return undefined;
      at += length;
      return packed.toString('utf8', at - length, at);
    });
  }

  async scan(from: string, to: string, limit: number): Promise<Entry[]> {
    this.#makeRoomForKeys(from.length + to.length);
    const fromEnd = this.#keys.write(from);
    const toEnd = fromEnd + this.#keys.write(to, fromEnd);
    const flags = binding.constants.ITERATOR_INCLUDE_VALUES_FLAG;
    const cursor = new binding.Iterator(this.handle, flags, fromEnd, fromEnd, toEnd);
    const entries: Entry[] = [];
    try {
      for (let isOver = false; !isOver; await nextTurn()) {
        const wanted = Math.min(limit, entries.length + ENTRIES_PER_TURN);
        while (entries.length < wanted && this.#readInto(entries, cursor));
        isOver = entries.length < wanted || wanted === limit;
      }
      return entries;
    } finally {
      cursor.return();
    }
  }

  async commit(writes: readonly Write[]): Promise<void> {
    const transaction = new binding.Transaction(this.handle, { disableSnapshot: true });
    try {
      for (const [key, value] of writes) {
        this.#makeRoomForKeys(key.length);
        if (value === undefined) transaction.removeSync(filled(this.#keys, key));
        else transaction.putSync(filled(this.#keys, key), this.#bytesOf(value));
      }
      await new Promise<void>((resolve, reject) => transaction.commit(resolve, reject));
    } catch (error) {
      transaction.abort();
      throw error;
    }
    await new Promise<void>((resolve, reject) => this.handle.syncWal(resolve, reject));
  }

  async close(): Promise<void> {
    try {
      // Closing flushes too, but on the calling thread.
      await new Promise<void>((resolve, reject) => this.handle.flush(resolve, reject, { allowWriteStall: true }));
    } finally {
      this.handle.close();
    }
  }

  /** Appends the cursor's next entry, and says whether there was one. */
  #readInto(entries: Entry[], cursor: Cursor): boolean {
    const found = cursor.next();
    if (typeof found === 'object') entries.push([found.key.toString(), found.value.toString()]);
    else if (found !== binding.constants.ITERATOR_RESULT_FAST) return false;
    else {
      const lengths = this.#lengths;
      entries.push([this.#keys.toString('utf8', 0, lengths[0]), this.#values.toString('utf8', 0, lengths[1])]);
    }
    return true;
  }

  #bytesOf(value: string | Buffer): Bytes {
    if (typeof value !== 'string') return value;
    return value.length * MAX_BYTES_PER_CHARACTER <= BUFFER_BYTES ? filled(this.#values, value) : Buffer.from(value);
  }

  #makeRoomForKeys(characters: number): void {
    const bytes = Math.ceil(characters * MAX_BYTES_PER_CHARACTER);
    if (bytes <= this.#keys.length) return;
    this.#keys = Buffer.allocUnsafeSlow(bytes);
    this.handle.setDefaultKeyBuffer(this.#keys);
  }
}

function filled(buffer: Bytes, text: string): Bytes {
  buffer.start = 0;
  buffer.end = buffer.write(text);
  return buffer;
}
