// The directory's lock, which keeps a second crawl out.
import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockFolder } from '../../shards/store/folder-lock.js';
import type { RocksStore } from '../../shards/store/rocks-store.js';
import { codeOf, ShoalError } from '../../src/base/errors.js';
import { LOCK } from './layout.js';
import { readText } from './safe-files.js';

// A store that is garbage-collected closes, so a caller that dropped its `release` would lose the lock.
const held = new Set<RocksStore>();

/** Creates the folder if need be. Gives the function that releases the lock. */
export async function takeLock(folder: string, runningPid?: number): Promise<() => Promise<void>> {
  const path = join(folder, LOCK);
  const pidFile = join(path, 'pid');
  // The kernel's lock is on the file, so it keeps nobody out once that has been deleted.
  if (runningPid && !existsSync(join(path, 'LOCK'))) throw busy(folder, String(runningPid));
  mkdirSync(path, { recursive: true });
  for (const each of [folder, path]) accessSync(each, constants.W_OK);

  const store = await lockFolder(path).catch((error: unknown) => {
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
  } catch (error) {
    await release();
    throw error;
  }
  return release;
}

function busy(folder: string, pid: string | undefined, cause?: unknown): ShoalError {
  const message =
    `Another shoal${pid ? ` (pid ${pid})` : ''} is running in ${folder}. ` +
    'With the same --dir, `shoal status` watches it and `shoal add` gives it seeds. A second crawl needs another --dir.';
  return new ShoalError('DIRECTORY_BUSY', 'input', message, { cause });
}
