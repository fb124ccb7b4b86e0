// The catalog's state and seed log in JetStream KV.
//
//   state                  the state, with a blob's name in place of the plan, which can hold files of many MB
//   plan.REVISION.UUID.N   that blob; REVISION is the one that its save expected
//   seeds.INDEX            names the blob batch.UUID.N
//
// Invariant: a blob is whole before any key names it, so one compare-and-set changes everything at once.
import type { SeedBatch } from '../../../proto/generated/shoal/v1/catalog.js';
import { messageOf, ShoalError } from '../../../src/base/errors.js';
import type { Plan } from '../../../src/rpc/membership.js';
import { CATALOG_FORMAT, type CatalogState, type CatalogStore, type Saved } from '../../catalog/state.js';
import type { BlobRef, Bucket } from './bucket.js';

type Stored = Omit<CatalogState, 'plan'> & Readonly<{ plan: BlobRef }>;

const STATE = 'state';

export class KvCatalogStore implements CatalogStore {
  /** The plan of the last state that was loaded or saved. */
  #current?: Readonly<{ plan: Plan; blob: BlobRef }>;

  constructor(private readonly bucket: Bucket) {}

  /** Where shards can read `plan`, if it is the stored one. */
  blobOf(plan: Plan): BlobRef | undefined {
    return this.#current?.plan === plan ? this.#current.blob : undefined;
  }

  async load(): Promise<Saved | undefined> {
    for (;;) {
      const entry = await explained(this.bucket.get<Stored>(STATE));
      if (!entry) return undefined;
      const { value, revision } = entry;
      if (value.format > CATALOG_FORMAT) {
        const message = `The crawl in NATS has format ${value.format}, and this shoal reads up to ${CATALOG_FORMAT}. Upgrade shoal.`;
        throw new ShoalError('NEWER_FORMAT', 'input', message);
      }
      const known = this.#current?.blob.key === value.plan.key ? this.#current.plan : undefined;
      const plan = known ?? (await explained(this.bucket.getBlob<Plan>(value.plan)));
      if (plan) {
        this.#current = { plan, blob: value.plan };
        return { state: { ...value, plan }, revision };
      }
      // Unless a newer plan has just replaced it.
      if ((await this.revision()) === revision) throw damaged();
    }
  }

  revision(): Promise<number> {
    return explained(this.bucket.revisionOf(STATE));
  }

  async save(state: CatalogState, expected: number): Promise<number | undefined> {
    const { plan } = state;
    const known = this.blobOf(plan);
    const blob = known ?? (await explained(this.bucket.putBlob(`plan.${expected}`, plan)));
    const revision = await explained(this.bucket.swap(STATE, { ...state, plan: blob } satisfies Stored, expected));
    if (revision === undefined) return undefined;
    this.#current = { plan, blob };
    // What this misses, the next new plan removes.
    if (!known) await this.#removeOldPlans(revision, blob).catch(() => {});
    return revision;
  }

  async putSeeds(index: number, batch: SeedBatch): Promise<boolean> {
    const blob = await explained(this.bucket.putBlob('batch', batch));
    if ((await explained(this.bucket.swap(`seeds.${index}`, blob, 0))) !== undefined) return true;
    await explained(this.bucket.removeBlob(blob.key));
    return false;
  }

  async getSeeds(index: number): Promise<SeedBatch | undefined> {
    const entry = await explained(this.bucket.get<BlobRef>(`seeds.${index}`));
    return entry && explained(this.bucket.getBlob<SeedBatch>(entry.value));
  }

  /** A blob that was written for an earlier revision can never be named again. */
  async #removeOldPlans(revision: number, kept: BlobRef): Promise<void> {
    for (const key of await this.bucket.blobsUnder('plan')) {
      if (key !== kept.key && Number(key.split('.')[1]) < revision) await this.bucket.removeBlob(key);
    }
  }
}

/** A client is told to try again, as it is when the catalog itself is away. */
function explained<T>(request: Promise<T>): Promise<T> {
  return request.catch((cause: unknown) => {
    const message = `The catalog cannot use NATS JetStream (${messageOf(cause)}). Try again; if it lasts, see nats-server's log.`;
    throw new ShoalError('UNREACHABLE', 'halted', message, { cause });
  });
}

function damaged(): ShoalError {
  const message = 'The settings are missing from NATS. Delete the bucket "shoal", and catalog.json fills it again.';
  return new ShoalError('CATALOG_DAMAGED', 'halted', message);
}
