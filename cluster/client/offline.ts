// A directory where nothing runs. Its stores are opened read-only; only a call that steers takes the lock.
import type { Uploads } from '../../proto/generated/shoal/v1/catalog.js';
import { uploadsIn } from '../../shards/archive/receipts.js';
import { bytesIn, type OpenFolder, openFolder } from '../../shards/folder.js';
import { figuresOf } from '../../shards/model/meta.js';
import { shardReader } from '../../shards/reader/shard-reader.js';
import { type OpenSearch, openSearch } from '../../shards/search/service.js';
import { type OpenTables, shardTables } from '../../shards/tables/service.js';
import { codeOf } from '../../src/base/errors.js';
import { catalogService } from '../catalog/service.js';
import { mapOf, type Report, statusOf } from '../catalog/status.js';
import { Directory, type LockedDirectory } from '../directory/directory.js';
import { openState } from '../directory/open-state.js';
import type { Connection } from './connection.js';

export async function connectOffline(directory: Directory): Promise<Connection> {
  let durable = await openState(directory);
  let locked: Promise<LockedDirectory> | undefined;
  const folders = new Map<string, OpenFolder>();
  const searches = new Map<string, OpenSearch>();
  const tables = new Map<string, OpenTables>();
  const absences = new Map<string, unknown>();

  async function close(): Promise<void> {
    await Promise.all([...tables.values()].map((part) => part.close()));
    await Promise.all([...searches.values(), ...folders.values()].map((part) => part.close()));
    await (await locked?.catch(() => undefined))?.release();
  }

  for (const { id } of mapOf(durable.state).shards) {
    try {
      folders.set(id, await openFolder(directory.shardFolder(id), 'read'));
    } catch (error) {
      absences.set(id, error);
      if (codeOf(error) === 'NO_STORE' || codeOf(error) === 'STORE_DAMAGED') continue;
      await close();
      throw error;
    }
  }

  const uploads = new Map<string, Uploads | undefined>();
  for (const [id, { files }] of folders) {
    uploads.set(id, await uploadsIn(directory.shardFolder(id), files, durable.state.plan.given.archive));
  }

  function reportOf(id: string): Report {
    if (codeOf(absences.get(id)) === 'STORE_DAMAGED') throw absences.get(id);
    const meta = folders.get(id)?.meta;
    return {
      presence: 'down',
      figures: meta && { ...figuresOf(meta), uploads: uploads.get(id), diskBytes: bytesIn(directory.shardFolder(id)) },
    };
  }

  function folderOf(id: string): OpenFolder {
    const folder = folders.get(id);
    if (!folder) throw absences.get(id);
    return folder;
  }

  async function lock(): Promise<LockedDirectory> {
    const held = await Directory.lock(directory.path, { create: false });
    durable = await openState(held.directory);
    return held;
  }

  const catalog = catalogService({
    state: () => durable.state,
    status: async () => statusOf(durable.state, reportOf, false),
    async durable() {
      locked ??= lock();
      await locked;
      return durable;
    },
    nowMs: () => Date.now(),
  });

  return {
    live: false,
    warnings: [...folders.values()].flatMap(({ warning }) => warning ?? []),
    catalog,
    reader: ({ id }) => shardReader(folderOf(id).store, folderOf(id).files),
    index({ id }) {
      const search = searches.get(id) ?? openSearch(directory.shardFolder(id), folderOf(id).store, 'here');
      searches.set(id, search);
      return search.service;
    },
    tables({ id }) {
      const open = tables.get(id) ?? shardTables(directory.shardFolder(id), folderOf(id).store, folderOf(id).files);
      tables.set(id, open);
      return open.service;
    },
    close,
  };
}
