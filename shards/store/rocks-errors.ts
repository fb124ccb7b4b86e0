import { messageOf, ShoalError } from '../../src/errors.js';

/** RocksDB reports a failure as text alone. This gives it a code and a remedy. */
export function explainRocksError(cause: unknown, folder: string): ShoalError {
  const said = messageOf(cause);
  if (/^IO error: (?:While lock file|lock hold by current process|Failed to create lock file)/.test(said)) {
    const message = `The store in ${folder} is in use by another shoal process. Stop that one, or use another --dir.`;
    return new ShoalError('STORE_BUSY', 'input', message, { cause });
  }
  if (/No space left on device|Dis[ck] quota exceeded|not enough space|ENOSPC|EDQUOT/i.test(said)) {
    const message = `The disk that holds ${folder} is full. Free some space and run the same command again; all that was saved is kept.`;
    return new ShoalError('DISK_FULL', 'halted', message, { cause });
  }
  if (said.startsWith('Corruption')) {
    const message = `The store in ${folder} is damaged (${said}). Restore it from a copy, or start again with --fresh.`;
    return new ShoalError('STORE_DAMAGED', 'halted', message, { cause });
  }
  const message = `The store in ${folder} failed (${said}). Check the disk and the folder's permissions, then run the same command again.`;
  return new ShoalError('STORE_FAILED', 'halted', message, { cause });
}
