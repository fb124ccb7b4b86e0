// What outlives a process: a shard's disk, and the catalog's store.
import type { CatalogStore, Saved } from '../../../cluster/catalog/state.js';
import type { SeedBatch } from '../../../proto/generated/shoal/v1/catalog.js';
import type { ShardPorts } from '../../../shards/ports.js';
import { ShoalError } from '../../../src/base/errors.js';
import type { Note } from '../../../src/ports/files.js';
import type { Write } from '../../../src/ports/store.js';
import { MemoryFiles } from '../memory-files.js';
import { MemoryStore } from '../memory-store.js';
import type { Process, World } from './world.js';

export class Disk {
  readonly store = new MemoryStore();
  readonly files = new MemoryFiles();
  /** It was wiped, or the catalog gave it up, be it only for a time. */
  wasLost = false;
  /** Who was given its WARC files. */
  readonly heirs = new Set<Disk>();
  /** Only `seen` shows in the gauges. With `filesOnly` the store still has room in a log that it had allocated. */
  full?: 'seen' | 'sudden' | 'filesOnly';
  /** Hears of an append that has been written, and is about to be synced. */
  onUnsynced?: (name: string) => void;
  #note = '';
  /** The commit note is never synced, so a power cut can leave any of its earlier texts. */
  readonly #noted = [''];
  /** The length that each file had before the appends that have yet to be synced. */
  readonly #syncedBytes = new Map<string, number>();

  readonly commitNote: Note = {
    read: () => this.#noted.at(-1)!,
    write: (text) => void this.#noted.push(text),
  };

  /** What was not synced is cut short, or is there in length but reads as zeros. */
  async losePower(world: World): Promise<void> {
    this.#note = '';
    this.#noted.length = world.between(1, this.#noted.length);
    const unsynced = [...this.#syncedBytes];
    this.#syncedBytes.clear();
    for (const [name, syncedBytes] of unsynced) {
      const size = (await this.files.size(name)) ?? 0;
      if (size <= syncedBytes) continue;
      await this.files.truncate(name, world.between(syncedBytes, size));
      if (world.chance(0.5)) await this.files.truncate(name, size);
    }
  }

  /** Whether what was committed here may have been missed at some time. */
  isInDoubt(): boolean {
    return this.wasLost || [...this.heirs].some((heir) => heir.isInDoubt());
  }

  portsFor(
    process: Process,
    writeMs: number,
    onCommit: (writes: readonly Write[]) => void,
  ): Pick<ShardPorts, 'store' | 'files' | 'note' | 'commitNote'> {
    const { store, files } = this;
    // Most reads come from a cache, and those few that do not are enough to let other work come between.
    const read = <T>(work: () => Promise<T>) => (process.world.chance(0.25) ? process.slowly(writeMs, work) : work());
    const write = <T>(work: () => Promise<T>) => process.slowly(writeMs, work);
    return {
      store: {
        getMany: (keys) => read(() => store.getMany(keys)),
        scan: (from, to, limit) => read(() => store.scan(from, to, limit)),
        commit: (writes) =>
          write(async () => {
            if (this.full && this.full !== 'filesOnly')
              throw new ShoalError('DISK_FULL', 'halted', 'The disk is full.');
            await store.commit(writes);
            onCommit(writes);
          }),
        close: async () => {},
      },
      files: {
        list: () => read(() => files.list()),
        size: (name) => read(() => files.size(name)),
        read: (name, offset, length) => read(() => files.read(name, offset, length)),
        append: async (name, chunks) => {
          // In two halves, so that a crash can leave a torn record.
          const bytes = Buffer.concat(chunks);
          await write(async () => {
            if (!this.#syncedBytes.has(name)) this.#syncedBytes.set(name, (await files.size(name)) ?? 0);
            await files.append(name, [bytes.subarray(0, bytes.length >> 1)]);
          });
          if (this.full) throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
          await files.append(name, [bytes.subarray(bytes.length >> 1)]);
          this.onUnsynced?.(name);
          await write(async () => this.#syncedBytes.delete(name));
        },
        truncate: (name, length) =>
          write(() => files.truncate(name, length).then(() => void this.#syncedBytes.delete(name))),
        remove: (name) => write(() => files.remove(name)),
        close: async () => {},
      },
      commitNote: this.commitNote,
      note: {
        read: () => this.#note,
        write: (text) => {
          this.#note = text;
        },
      },
    };
  }
}

const CATALOG_STORE_MS = 4;

export class CatalogDisk {
  saved?: Saved;
  readonly #seeds: SeedBatch[] = [];

  constructor(private readonly onSave: (saved: Saved, before: Saved | undefined) => void) {}

  storeFor(process: Process): CatalogStore {
    const slowly = <T>(work: () => T) => process.slowly(CATALOG_STORE_MS, async () => work());
    return {
      load: () => slowly(() => this.saved),
      revision: () => slowly(() => this.saved?.revision ?? 0),
      save: (state, expected) =>
        slowly(() => {
          const before = this.saved;
          if (expected !== (before?.revision ?? 0)) return undefined;
          this.saved = { state, revision: expected + 1 };
          this.onSave(this.saved, before);
          return expected + 1;
        }),
      putSeeds: (index, batch) => slowly(() => index === this.#seeds.length && this.#seeds.push(batch) > 0),
      getSeeds: (index) => slowly(() => this.#seeds[index]),
    };
  }
}
