// A shard on real parts: RocksDB, WARC files and the network.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Reader } from '../proto/generated/shoal/v1/reader.js';
import type { Search } from '../proto/generated/shoal/v1/search.js';
import type { ShardTables } from '../proto/generated/shoal/v1/tables.js';
import { HttpFetcher } from '../src/net/fetch/http-fetcher.js';
import { FILE_SHARES } from '../src/net/fetch/open-files.js';
import { Chromium } from '../src/net/render/chromium.js';
import { systemClock } from '../src/ports/clock.js';
import type { HostTurns } from '../src/ports/host-turns.js';
import { openBucket } from './archive/archived-files.js';
import { commitNoteIn, FolderGauges, openFolder } from './folder.js';
import type { ShardPorts } from './ports.js';
import { listHosts } from './reader/hosts.js';
import { shardReader } from './reader/shard-reader.js';
import { openSearch } from './search/service.js';
import { ShardNode } from './shard.js';
import { NoteFile } from './store/note-file.js';
import { readManifest, tablesFolderIn } from './tables/manifest.js';
import { MarkingStore } from './tables/marks.js';
import { shardTables } from './tables/service.js';

export type ShardOptions = Pick<
  ShardPorts,
  'id' | 'bus' | 'heartbeatMs' | 'peer' | 'prober' | 'handover' | 'hooks' | 'warn'
> &
  Readonly<{ folder: string; openTurns?(): HostTurns & { close(): void } }>;

/** After `node.stop()`, the reader works until `close`. */
export type OpenShard = Readonly<{
  node: ShardNode;
  reader: Reader;
  search: Search;
  tables: ShardTables;
  close(): Promise<void>;
}>;

export async function openShard({ folder, openTurns, ...links }: ShardOptions): Promise<OpenShard> {
  const { store: plain, files, warning, close: closeFolder } = await openFolder(folder, 'write');
  const tablesFolder = tablesFolderIn(folder);
  const usedUpTo = existsSync(tablesFolder) ? (readManifest(tablesFolder)?.commit ?? 0) : undefined;
  const store = await MarkingStore.on(plain, usedUpTo).catch(async (error: unknown) => {
    await closeFolder();
    throw error;
  });
  const tables = shardTables(folder, store, files);
  if (warning) links.warn?.(warning);
  const note = new NoteFile(join(folder, 'reading'));
  const commitNote = commitNoteIn(folder);
  const search = openSearch(folder, store, 'worker');
  const turns = openTurns?.();
  const close = async (): Promise<void> => {
    turns?.close();
    note.close();
    commitNote.close();
    await search.close();
    await tables.close();
    await closeFolder();
  };
  try {
    const gauges = new FolderGauges(folder);
    const node = await ShardNode.open({
      ...links,
      clock: systemClock,
      store,
      files,
      note,
      commitNote,
      turns,
      newFetcher: (network) => new HttpFetcher(network),
      maxOpenRequests: FILE_SHARES.connections,
      renderer: new Chromium(),
      newUuid: randomUUID,
      gauges: () => gauges.read(),
      archive: { folder, files, openBucket },
    });
    const reader: Reader = {
      ...shardReader(store, files),
      listHosts: (query) => listHosts(store, query, (host) => node.activityOf(host)),
    };
    return { node, reader, search: search.service, tables: tables.service, close };
  } catch (error) {
    await close();
    throw error;
  }
}
