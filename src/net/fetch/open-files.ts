// Shares out the process's limit on open files, so that a low `ulimit -n` slows a crawl and does not end it.
import { readFileSync } from 'node:fs';
import { orUndefined } from '../../base/errors.js';

// Node raises its own limit as far as the system lets it. On macOS and Windows that is more than this.
const WHERE_UNKNOWN = 8192;
/** For Node's threads, the WARC and the store's logs, DNS, the prober, and the commands that ask a running crawl. */
const RESERVED = 80;
/** RocksDB takes no less than the first, and gains little past the second. */
const MIN_STORE_FILES = 20;
const MAX_STORE_FILES = 256;
const MIN_SOCKETS = 4;

export type FileShares = Readonly<{
  /** The table files that a store keeps open. */
  store: number;
  /** Connections, busy and idle together. No more requests than this may be open. */
  connections: number;
  /** Attempts at a host's further addresses, while the first has not answered. */
  spareAttempts: number;
}>;

function sharesOf(limit: number): FileShares {
  const store = Math.min(Math.max(Math.floor(limit / 8), MIN_STORE_FILES), MAX_STORE_FILES);
  const sockets = Math.max(limit - RESERVED - store, MIN_SOCKETS);
  const spareAttempts = Math.ceil(sockets / 8);
  return { store, connections: sockets - spareAttempts, spareAttempts };
}

const limits = orUndefined(() => readFileSync('/proc/self/limits', 'latin1')) ?? '';
export const FILE_SHARES = sharesOf(Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? WHERE_UNKNOWN));
