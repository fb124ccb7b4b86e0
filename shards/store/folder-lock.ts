// Node has no file locks, so a lock is that of an empty RocksDB. The kernel drops it with its process.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../src/base/errors.js';
import { RocksStore } from './rocks-store.js';

/** Throws `STORE_BUSY` where it is held. Closing the store releases it, and so does collecting it as garbage. */
export async function lockFolder(folder: string): Promise<RocksStore> {
  const store = await openEmptyStore(folder);
  try {
    dropOldLogs(folder);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function openEmptyStore(folder: string): Promise<RocksStore> {
  try {
    return await RocksStore.open(folder, 'write');
  } catch (error) {
    if (codeOf(error) !== 'STORE_DAMAGED' && codeOf(error) !== 'STORE_FAILED') throw error;
    // It holds nothing, so damage is mended by starting it again. The file that is locked stays.
    for (const name of readdirSync(folder)) if (name !== 'LOCK') rmSync(join(folder, name), { force: true });
    return RocksStore.open(folder, 'write');
  }
}

/** RocksDB 11 starts a log at each opening, and deletes the earlier ones only after a write. */
function dropOldLogs(folder: string): void {
  const names = readdirSync(folder).sort();
  const oldLogs = names.filter((name) => name.endsWith('.log')).slice(0, -1);
  const oldInfo = names.filter((name) => name.startsWith('LOG.old.'));
  for (const name of [...oldLogs, ...oldInfo]) rmSync(join(folder, name), { force: true });
}
