// A shard's folder: its store in `store`, and its WARC files in `warc`.
import { readdirSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ShoalError } from '../src/errors.js';
import type { Files } from '../src/ports/files.js';
import type { Store } from '../src/ports/store.js';
import { DiskFiles } from '../src/warc/disk-files.js';
import type { Gauges } from './ports.js';
import type { Meta } from './store/meta.js';
import { readMeta } from './store/read-meta.js';
import { RocksStore } from './store/rocks-store.js';

const MEASURE_EVERY_MS = 2000;

export type OpenFolder = Readonly<{ store: Store; files: Files; meta?: Meta; close(): Promise<void> }>;

export async function openFolder(folder: string, mode: 'write' | 'read'): Promise<OpenFolder> {
  const store = await RocksStore.open(join(folder, 'store'), mode);
  const files = new DiskFiles(join(folder, 'warc'));
  const close = async (): Promise<void> => {
    await Promise.all([store.close(), files.close()]);
  };
  try {
    return { store, files, meta: await readMeta(store, folder), close };
  } catch (error) {
    await close();
    throw error;
  }
}

export function bytesIn(folder: string): number {
  let bytes = 0;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // RocksDB deletes files as it compacts.
    bytes += entry.isDirectory() ? bytesIn(path) : (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
  }
  return bytes;
}

export class FolderGauges {
  #size = { bytes: 0, atMs: Number.NEGATIVE_INFINITY };

  constructor(private readonly folder: string) {}

  read(): Gauges {
    const { folder } = this;
    // Files that are open can still be written after they are deleted, and all that went into them would be lost.
    if (!statSync(join(folder, 'store', 'CURRENT'), { throwIfNoEntry: false })) {
      const message = `The store in ${folder} has been moved or deleted. Start again where it is now; if it is gone, its pages are fetched anew.`;
      throw new ShoalError('STORE_GONE', 'halted', message);
    }
    const atMs = performance.now();
    if (atMs - this.#size.atMs >= MEASURE_EVERY_MS) this.#size = { bytes: bytesIn(folder), atMs };
    const { bavail, bsize } = statfsSync(folder);
    const memoryBytes = process.memoryUsage.rss();
    return { pid: process.pid, memoryBytes, diskBytes: this.#size.bytes, freeBytes: bavail * bsize };
  }
}
