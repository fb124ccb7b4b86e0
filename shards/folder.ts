// A shard's folder: its store in `store`, its WARC files in `warc`, and the number of its last commit in `committed`.
import { readdirSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, orUndefined, ShoalError } from '../src/base/errors.js';
import type { Store } from '../src/ports/store.js';
import type { Gauges } from '../src/rpc/membership.js';
import { isWarcName } from '../src/warc/series.js';
import { ArchivedFiles } from './archive/archived-files.js';
import { checkRows } from './frontier/check-rows.js';
import type { Meta } from './model/meta.js';
import { readCommitNote } from './store/commit-note.js';
import { NoteFile } from './store/note-file.js';
import { readMeta } from './store/read-meta.js';
import { RocksStore } from './store/rocks-store.js';
import { type Evidence, faultIn, lossOf, storeDamaged } from './store/soundness.js';

const MEASURE_EVERY_MS = 2000;

export type OpenFolder = Readonly<{
  store: Store;
  files: ArchivedFiles;
  meta?: Meta;
  /** Set where the store is sound, but of an earlier moment than the rest of the folder. */
  warning?: string;
  close(): Promise<void>;
}>;

export const storeFolderIn = (folder: string): string => join(folder, 'store');
export const warcFilesIn = (folder: string): ArchivedFiles => new ArchivedFiles(join(folder, 'warc'));
export const commitNoteIn = (folder: string): NoteFile => new NoteFile(join(folder, 'committed'));

/** Throws `STORE_DAMAGED` for a store that has lost rows. */
export async function openFolder(folder: string, mode: 'write' | 'read' | 'verify'): Promise<OpenFolder> {
  if (mode === 'write') await refuseDamage(folder);
  // Read before the store, which may be running and is then ahead.
  const evidence: Evidence = {
    noted: readCommitNote(commitNoteIn(folder)),
    hasWarcFiles: (await warcFilesIn(folder).list()).some(isWarcName),
  };
  const store = await RocksStore.open(storeFolderIn(folder), mode).catch(async (error: unknown) => {
    const fault = codeOf(error) === 'NO_STORE' ? await faultIn(undefined, undefined, evidence) : undefined;
    throw fault ? storeDamaged(folder, fault) : error;
  });
  const files = warcFilesIn(folder);
  const close = (): Promise<void> => store.close();
  try {
    const meta = await readMeta(store, folder);
    const fault = await faultIn(store, meta, evidence);
    if (fault) throw storeDamaged(folder, fault);
    const loss = meta && (await lossOf(meta, files, evidence));
    const warning = `The store in ${folder} is damaged, or was copied while it ran: ${loss}. \`shoal verify --repair\` takes those pages back from the WARC, and \`shoal crawl\` fetches them again.`;
    return { store, files, meta, warning: loss && warning, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** RocksDB deletes the files that it cannot place when it opens to write, and a repair may want them. */
async function refuseDamage(folder: string): Promise<void> {
  let opened: OpenFolder | undefined;
  try {
    opened = await openFolder(folder, 'read');
    const { store, meta } = opened;
    // A store from before commits were numbered shows a gap only in its counters. That is looked for once.
    if (!meta || meta.commit !== undefined) return;
    for await (const [fault] of checkRows(store, meta)) if (fault) throw storeDamaged(folder, fault);
  } catch (error) {
    if (codeOf(error) === 'STORE_DAMAGED') throw error;
  } finally {
    await opened?.close();
  }
}

export function bytesIn(folder: string): number {
  let bytes = 0;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // RocksDB deletes files as it compacts, and an update of the tables its folder.
    bytes += orUndefined(() => (entry.isDirectory() ? bytesIn(path) : statSync(path).size)) ?? 0;
  }
  return bytes;
}

export class FolderGauges {
  readonly #startedAtMs = performance.now();
  #size = { bytes: 0, atMs: Number.NEGATIVE_INFINITY };

  constructor(private readonly folder: string) {}

  read(): Gauges {
    const { folder } = this;
    // Files that are open can still be written after they are deleted, and all that went into them would be lost.
    if (!statSync(join(folder, 'store', 'CURRENT'), { throwIfNoEntry: false })) {
      const message = `The store in ${folder} has been moved or deleted. Start again where it is now; if it is gone, \`shoal verify --repair\` builds it again from the WARC files.`;
      throw new ShoalError('STORE_GONE', 'halted', message);
    }
    const atMs = performance.now();
    if (atMs - this.#size.atMs >= MEASURE_EVERY_MS) this.#size = { bytes: bytesIn(folder), atMs };
    const { bavail, bsize } = statfsSync(folder);
    const memoryBytes = process.memoryUsage.rss();
    const uptimeMs = Math.round(atMs - this.#startedAtMs);
    return { pid: process.pid, uptimeMs, memoryBytes, diskBytes: this.#size.bytes, freeBytes: bavail * bsize };
  }
}
