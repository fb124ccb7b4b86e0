// The catalog's state and seed log in JetStream KV.
//
//   state                  the state, with a parcel's name in place of the plan, which can hold files of many MB
//   plan.REVISION.UUID.N   that parcel; REVISION is the one that its save expected
//   seeds.INDEX            names the parcel batch.UUID.N
//
// Invariant: a parcel is whole before any key names it, so one compare-and-set changes everything at once.
import type { SeedBatch } from '../../../proto/generated/shoal/v1/catalog.js';
import { messageOf, ShoalError } from '../../../src/base/errors.js';
import type { Plan } from '../../../src/rpc/membership.js';
import { CATALOG_FORMAT, type CatalogState, type CatalogStore, type Saved } from '../../catalog/state.js';
import type { Bucket, Parcel } from './bucket.js';

type Stored = Omit<CatalogState, 'plan'> & Readonly<{ plan: Parcel }>;

const STATE = 'state';

export class KvCatalogStore implements CatalogStore {
  /** The plan of the last state that was loaded or saved. */
  #current?: Readonly<{ plan: Plan; parcel: Parcel }>;

  constructor(private readonly bucket: Bucket) {}

  /** Where shards can read `plan`, if it is the stored one. */
  parcelOf(plan: Plan): Parcel | undefined {
    return this.#current?.plan === plan ? this.#current.parcel : undefined;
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
      const known = this.#current?.parcel.key === value.plan.key ? this.#current.plan : undefined;
      const plan = known ?? (await explained(this.bucket.getParcel<Plan>(value.plan)));
      if (plan) {
        this.#current = { plan, parcel: value.plan };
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
    const known = this.parcelOf(plan);
    const parcel = known ?? (await explained(this.bucket.putParcel(`plan.${expected}`, plan)));
    const revision = await explained(this.bucket.swap(STATE, { ...state, plan: parcel } satisfies Stored, expected));
    if (revision === undefined) return undefined;
    this.#current = { plan, parcel };
    // What this misses, the next new plan removes.
    if (!known) await this.#removeOldPlans(revision, parcel).catch(() => {});
    return revision;
  }

  async putSeeds(index: number, batch: SeedBatch): Promise<boolean> {
    const parcel = await explained(this.bucket.putParcel('batch', batch));
    if ((await explained(this.bucket.swap(`seeds.${index}`, parcel, 0))) !== undefined) return true;
    await explained(this.bucket.removeParcel(parcel.key));
    return false;
  }

  async getSeeds(index: number): Promise<SeedBatch | undefined> {
    const entry = await explained(this.bucket.get<Parcel>(`seeds.${index}`));
    return entry && explained(this.bucket.getParcel<SeedBatch>(entry.value));
  }

  /** A parcel that was written for an earlier revision can never be named again. */
  async #removeOldPlans(revision: number, kept: Parcel): Promise<void> {
    for (const key of await this.bucket.parcelsUnder('plan')) {
      if (key !== kept.key && Number(key.split('.')[1]) < revision) await this.bucket.removeParcel(key);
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
