// What `verify` checks of a directory on this machine, beyond what its shards check of themselves.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Fault } from '../../proto/generated/shoal/v1/reader.js';
import { storeFolderIn } from '../../shards/folder.js';
import { unlessDamaged } from '../../shards/repair/salvage-rows.js';
import { RocksStore } from '../../shards/store/rocks-store.js';
import { codeOf, messageOf } from '../../src/base/errors.js';
import { batchAt } from '../catalog/seed-log.js';
import { Directory } from '../directory/directory.js';
import { REPAIRING, SEED_LOG } from '../directory/layout.js';
import { openState } from '../directory/open-state.js';

export async function* fileFaults(dir: string): AsyncIterable<Fault> {
  const directory = await Directory.open(dir);
  if (existsSync(join(directory.path, REPAIRING))) yield { file: REPAIRING, problem: 'A repair was cut short.' };
  // The seed log is read only when records must be found again, and by then it is too late to notice damage.
  const durable = await openState(directory);
  for (let index = 0; index < durable.state.seeds.batches; index++) {
    yield* await batchAt(durable, index).then(() => [], faultIn(SEED_LOG, 'CATALOG_DAMAGED'));
  }
  for (const id of directory.shardIds()) yield* await tableFaults(storeFolderIn(directory.shardFolder(id)));
}

/** A plain opening checks only the smaller tables. A store that fails even that has been reported. */
async function tableFaults(folder: string): Promise<Fault[]> {
  const plain = await unlessDamaged(RocksStore.open(folder, 'read'));
  if (!plain) return [];
  await plain.close();
  return RocksStore.open(folder, 'verify').then(
    (store) => store.close().then(() => []),
    faultIn('store', 'STORE_DAMAGED'),
  );
}

function faultIn(file: string, code: string): (error: unknown) => Fault[] {
  return (error) => {
    if (codeOf(error) !== code) throw error;
    return [{ file, problem: messageOf(error) }];
  };
}
