import { diskFull, messageOf, ShoalError } from '../../src/base/errors.js';

const LOCKED = /IO error: (?:While lock file|lock hold by current process|Failed to create lock file)/;
const FULL = /No space left on device|Dis[ck] quota exceeded|not enough space|ENOSPC|EDQUOT/i;
const CORRUPT = /\bCorruption: |Failed to load persisted column family options/;
const MISSING = /^(?=.*no such file)(?=.*(?:\d\.sst|\d\.blob|MANIFEST-\d))/is;

/** RocksDB reports a failure as text alone, and each binding adds words of its own. This gives a code and a remedy. */
export function explainRocksError(cause: unknown, folder: string): ShoalError {
  if (cause instanceof ShoalError) return cause;
  const said = messageOf(cause);
  if (LOCKED.test(said)) return storeBusy(folder, cause);
  if (FULL.test(said)) return diskFull(folder, cause);
  // RocksDB calls it corruption too when it may not open a table.
  if ((CORRUPT.test(said) || MISSING.test(said)) && !/Permission denied|Too many open files/.test(said)) {
    const message = `The store in ${folder} is damaged (${said.trim()}). Run \`shoal verify --repair\`, or restore it from a copy.`;
    return new ShoalError('STORE_DAMAGED', 'halted', message, { cause });
  }
  const message = `The store in ${folder} failed (${said}). Check the disk and the folder's permissions, then run the same command again.`;
  return new ShoalError('STORE_FAILED', 'halted', message, { cause });
}

export function storeBusy(folder: string, cause?: unknown): ShoalError {
  const message = `The store in ${folder} is in use by another shoal process. Stop that one, or use another --dir.`;
  return new ShoalError('STORE_BUSY', 'input', message, { cause });
}
