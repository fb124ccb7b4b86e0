// What the store needs of RocksDB, and which binding gives it. No binding serves every Node: `rocksdb` aborts the
// process from Node 22 on, and `@harperfast/rocksdb-js` is not installed before it.
import { ShoalError } from '../../src/base/errors.js';
import type { Entry, Write } from '../../src/ports/store.js';
import { HAS_NEW_ROCKS, NEW_ROCKS_NODES } from './rocks-version.js';

/** Fails in RocksDB's own words. A call after `close` crashes the process, and so may two commits at once. */
export interface Database {
  getMany(keys: readonly string[]): Promise<(string | undefined)[]>;
  scan(from: string, to: string, limit: number): Promise<Entry[]>;
  commit(writes: readonly Write[]): Promise<void>;
  /** Leaves nothing that only the log has. */
  close(): Promise<void>;
}

export type Opening = Readonly<{
  /** A reader opens every table file at once, so that a writer may delete them. */
  readOnly: boolean;
  writeBufferSize: number;
  cacheSize: number;
  /** -1 is all of them. */
  maxOpenFiles: number;
  /** How much of the table files to check at once, for a binding that does not check what it scans. */
  checkedBytes: number;
}>;

type Open = (folder: string, opening: Opening) => Promise<Database>;

export async function loadBinding(): Promise<Open> {
  try {
    if (HAS_NEW_ROCKS) return (await import('./rocks-harper.js')).openHarper;
    return (await import('./rocks-level.js')).openLevel;
  } catch (cause) {
    const remedy = HAS_NEW_ROCKS
      ? `With Node ${NEW_ROCKS_NODES}, install shoal again with its optional packages (in a clone: npm ci).`
      : `Install shoal again with Node ${NEW_ROCKS_NODES}.`;
    const message = `RocksDB cannot be loaded for Node ${process.versions.node} on ${process.platform} ${process.arch}. ${remedy}`;
    throw new ShoalError('NO_ROCKSDB', 'halted', message, { cause });
  }
}
