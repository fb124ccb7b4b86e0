// The catalog's store in NATS, with a copy in the catalog's directory.
//
// Invariant: a save is acknowledged only once the copy has it too, with every seed that it counts. So the directory
// alone can be read, crawled on, or fill an empty bucket.
import { ShoalError } from '../../../src/base/errors.js';
import type { CatalogState, Saved } from '../../catalog/state.js';
import { withoutAddresses } from '../../catalog/steering.js';
import { FileCatalogStore } from '../../directory/file-catalog-store.js';
import type { Bucket } from '../nats/bucket.js';
import { KvCatalogStore } from '../nats/kv-catalog-store.js';

export class CopiedStore extends KvCatalogStore {
  readonly #copy: FileCatalogStore;
  #copiedBatches = 0;
  #copiedRevision = 0;

  private constructor(bucket: Bucket, folder: string) {
    super(bucket);
    this.#copy = new FileCatalogStore(folder);
  }

  /** Fills a store that is empty or was set back. Refuses a copy that the store's state must not overwrite. */
  static async open(bucket: Bucket, folder: string): Promise<CopiedStore> {
    const copied = new CopiedStore(bucket, folder);
    const own = (await copied.#copy.load())?.state;
    if (!own) return copied;
    const saved = await copied.load();
    const stored = saved?.state;
    if (stored) refuseMismatch(own, stored, folder);
    // NATS does not sync each write, so a power cut can take saves from it that the copy has.
    if (!stored || isAhead(own, stored)) await copied.#fillStore(own, saved?.revision ?? 0);
    copied.#copiedBatches = Math.min(own.seeds.batches, stored?.seeds.batches ?? Infinity);
    return copied;
  }

  override async save(state: CatalogState, expected: number): Promise<number | undefined> {
    const revision = await super.save(state, expected);
    if (revision !== undefined) await this.#write({ state, revision });
    return revision;
  }

  /** Copies what another catalog has saved. */
  async catchUp(): Promise<void> {
    if ((await this.revision()) === this.#copiedRevision) return;
    const saved = await this.load();
    if (saved) await this.#write(saved);
  }

  async #write(saved: Saved): Promise<void> {
    for (; this.#copiedBatches < saved.state.seeds.batches; this.#copiedBatches++) {
      const batch = await this.getSeeds(this.#copiedBatches);
      if (batch) await this.#copy.overwriteSeeds(this.#copiedBatches, batch);
    }
    await this.#copy.overwrite(saved);
    this.#copiedRevision = saved.revision;
  }

  /** The state goes last, so a fill that is cut off starts again. */
  async #fillStore(state: CatalogState, revision: number): Promise<void> {
    for (let index = 0; index < state.seeds.batches; index++) {
      const batch = await this.#copy.getSeeds(index);
      if (batch) await this.putSeeds(index, batch);
    }
    await super.save(withoutAddresses(state), revision);
  }
}

const isAhead = (own: CatalogState, stored: CatalogState): boolean =>
  own.epoch > stored.epoch || own.plan.version > stored.plan.version || own.seeds.batches > stored.seeds.batches;

function refuseMismatch(own: CatalogState, stored: CatalogState, folder: string): void {
  if (own.crawlId !== stored.crawlId) {
    const message = `${folder} holds another crawl than this NATS does. Give the catalog an empty --dir, or this crawl a NATS of its own.`;
    throw new ShoalError('OTHER_CRAWL', 'input', message);
  }
  // A state without a leader was last saved by `shoal crawl`.
  if (own.leader || !isAhead(own, stored)) return;
  const message = `The crawl in ${folder} has gone on without this NATS. Delete the bucket "shoal" there, and the directory fills it again.`;
  throw new ShoalError('STALE_BUCKET', 'input', message);
}
