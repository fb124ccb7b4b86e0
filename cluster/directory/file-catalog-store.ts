// The catalog's state in `catalog.json`, and its seed log as one file a batch. Each file is replaced whole.
// Compare-and-set holds within a process; the directory's lock keeps other writers away.
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';
import { newerFormat } from '../../src/base/errors.js';
import { serial } from '../../src/base/serial.js';
import { syncFolder } from '../../src/warc/disk-files.js';
import { CATALOG_FORMAT, type CatalogState, type CatalogStore, lostForGood, type Saved } from '../catalog/state.js';
import { parseChecked, withChecksum } from './checksum.js';
import { LargeSettings } from './large-settings.js';
import { CATALOG, SEED_LOG } from './layout.js';
import { explainFileError, OWNER_ONLY, readText, replaceFile } from './safe-files.js';

type CatalogFile = CatalogState & Readonly<{ revision: number }>;

export class FileCatalogStore implements CatalogStore {
  readonly #large: LargeSettings;
  readonly #serially = serial();
  /** The batches that are being written, side by side. */
  readonly #putting = new Map<number, Promise<void>>();

  constructor(private readonly folder: string) {
    this.#large = new LargeSettings(folder);
  }

  load(): Promise<Saved | undefined> {
    return this.#inTurn(async () => this.#read());
  }

  async revision(): Promise<number> {
    return (await this.load())?.revision ?? 0;
  }

  save(state: CatalogState, expected: number): Promise<number | undefined> {
    return this.#inTurn(async () => {
      if ((this.#read()?.revision ?? 0) !== expected) return undefined;
      await this.#write({ state, revision: expected + 1 });
      return expected + 1;
    });
  }

  async putSeeds(index: number, batch: SeedBatch): Promise<boolean> {
    if (this.#putting.has(index) || existsSync(this.#batchPath(index))) {
      await this.#putting.get(index);
      return false;
    }
    const writing = this.#explained(this.#writeSeeds(index, batch));
    this.#putting.set(index, writing);
    await writing.finally(() => this.#putting.delete(index));
    return true;
  }

  /** For a copy of a store that is kept elsewhere. */
  overwrite(saved: Saved): Promise<void> {
    return this.#inTurn(() => this.#write(saved));
  }

  overwriteSeeds(index: number, batch: SeedBatch): Promise<void> {
    return this.#inTurn(() => this.#writeSeeds(index, batch));
  }

  async getSeeds(index: number): Promise<SeedBatch | undefined> {
    const path = this.#batchPath(index);
    const text = readText(path);
    if (text === undefined) return undefined;
    const { value, isSound } = parseChecked<SeedBatch>(text);
    const { urls, allowPrivate = false } = value;
    if (!isSound || !Array.isArray(urls)) throw lostForGood(path, 'is damaged');
    return { urls, allowPrivate };
  }

  async #write({ state, revision }: Saved): Promise<void> {
    const plan = { ...state.plan, given: await this.#large.putAside(state.plan.given) };
    const file: CatalogFile = { ...state, plan, revision };
    return replaceFile(join(this.folder, CATALOG), withChecksum(file), OWNER_ONLY);
  }

  async #writeSeeds(index: number, batch: SeedBatch): Promise<void> {
    if (await mkdir(join(this.folder, SEED_LOG), { recursive: true })) await syncFolder(this.folder);
    await replaceFile(this.#batchPath(index), withChecksum(batch), OWNER_ONLY);
  }

  #read(): Saved | undefined {
    const path = join(this.folder, CATALOG);
    const text = readText(path);
    if (text === undefined) return undefined;
    const { value, isSound } = parseChecked<CatalogFile>(text);
    const { revision, ...state } = value;
    if (state.format !== undefined && state.format > CATALOG_FORMAT)
      throw newerFormat(path, state.format, CATALOG_FORMAT);
    if (!isSound || state.format === undefined || revision === undefined || !state.plan?.given)
      throw lostForGood(path, 'is damaged');
    const plan = { ...state.plan, given: this.#large.bringBack(state.plan.given) };
    return { state: { ...state, plan } as CatalogState, revision };
  }

  #batchPath(index: number): string {
    return join(this.folder, SEED_LOG, `${String(index).padStart(8, '0')}.json`);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#explained(this.#serially(work));
  }

  #explained<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      throw explainFileError(error, this.folder);
    });
  }
}
