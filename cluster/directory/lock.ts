// Node has no file locks, so the directory's lock is that of an empty RocksDB. The kernel drops it with its process.
import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RocksStore } from '../../shards/store/rocks-store.js';
import { codeOf, ShoalError } from '../../src/base/errors.js';
import { LOCK } from './layout.js';
import { readText } from './safe-files.js';

// A store that is garbage-collected closes, so a caller that dropped its `release` would lose the lock.
const held = new Set<RocksStore>();

/** Creates the folder if need be. Gives the function that releases the lock. */
export async function takeLock(folder: string, runningPid?: number): Promise<() => Promise<void>> {
  const lockFolder = join(folder, LOCK);
  const pidFile = join(lockFolder, 'pid');
  // The kernel's lock is on the file, so it keeps nobody out once that has been deleted.
  if (runningPid && !existsSync(join(lockFolder, 'LOCK'))) throw busy(folder, String(runningPid));
  mkdirSync(lockFolder, { recursive: true });
  for (const path of [folder, lockFolder]) accessSync(path, constants.W_OK);

  const store = await openEmptyStore(lockFolder).catch((error: unknown) => {
    throw codeOf(error) === 'STORE_BUSY' ? busy(folder, readText(pidFile)?.trim(), error) : error;
  });
  held.add(store);
  const release = async (): Promise<void> => {
    if (!held.delete(store)) return;
    rmSync(pidFile, { force: true });
    await store.close();
  };
  try {
    writeFileSync(pidFile, `${process.pid}\n`);
    dropOldLogs(lockFolder);
  } catch (error) {
    await release();
    throw error;
  }
  return release;
}

async function openEmptyStore(lockFolder: string): Promise<RocksStore> {
  try {
    return await RocksStore.open(lockFolder, 'write');
  } catch (error) {
    if (codeOf(error) !== 'STORE_DAMAGED' && codeOf(error) !== 'STORE_FAILED') throw error;
    // It holds nothing, so damage is mended by starting it again. The file that is locked stays.
    for (const name of readdirSync(lockFolder)) if (name !== 'LOCK') rmSync(join(lockFolder, name), { force: true });
    return RocksStore.open(lockFolder, 'write');
  }
}

/** RocksDB 11 starts a log at each opening, and deletes the earlier ones only after a write. */
function dropOldLogs(lockFolder: string): void {
  const names = readdirSync(lockFolder).sort();
  const oldLogs = names.filter((name) => name.endsWith('.log')).slice(0, -1);
  const oldInfo = names.filter((name) => name.startsWith('LOG.old.'));
  for (const name of [...oldLogs, ...oldInfo]) rmSync(join(lockFolder, name), { force: true });
}

function busy(folder: string, pid: string | undefined, cause?: unknown): ShoalError {
  const message =
    `Another shoal${pid ? ` (pid ${pid})` : ''} is running in ${folder}. ` +
    'With the same --dir, `shoal status` watches it and `shoal add` gives it seeds. A second crawl needs another --dir.';
  return new ShoalError('DIRECTORY_BUSY', 'input', message, { cause });
}
