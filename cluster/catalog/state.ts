// All that the catalog must not forget. It is one value, changed by compare-and-set, beside a log of seeds.
import type { RangeState, SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';
import { ShoalError } from '../../src/base/errors.js';
import type { Plan } from '../../src/rpc/membership.js';

export const CATALOG_FORMAT = 1;

export type Member = Readonly<{
  /** `forgotten` becomes `lost` once the shard's lease must have run out. */
  state: 'active' | 'draining' | 'drained' | 'forgotten' | 'lost';
  address: string;
  disk: string;
  /** The disks that it has files of, if only in part. */
  disks: readonly string[];
  /** The disks of drained shards, whose only whole copy it has. */
  inherited: readonly string[];
}>;

export type CatalogState = Readonly<{
  format: number;
  crawlId: string;
  suffixList: string;
  /** The catalog process in charge. */
  leader?: Readonly<{ id: string; address: string }>;
  epoch: number;
  ranges: readonly RangeState[];
  members: Readonly<Record<string, Member>>;
  plan: Plan;
  paused: boolean;
  /** --max-time counts from here. */
  runStartedAtMs: number;
  seeds: Readonly<{
    batches: number;
    /** Batches that a shard has committed. A rebuild sets this back to 0. */
    delivered: number;
    count: number;
    first: readonly string[];
    /** A `crawl` command is part-way through its seeds, so the same command may bring more sites. */
    loading?: boolean;
  }>;
  /** What the shards that were drained had fetched. */
  retired: Readonly<{ pages: number; bytes: number }>;
  /** Pages that the present shards paid for in vain, and that --max-pages therefore allows again. */
  refundedPages?: number;
  /** The plan's pass. --max-bytes counts from its start. */
  recrawl?: Readonly<{ bytesBefore: number; rechecksBefore?: Readonly<Record<string, number>>; isOver?: true }>;
  /** Absent while there is work. */
  ended?: Readonly<{ stopReason?: string; stopDetail?: string }>;
}>;

export type Saved = Readonly<{ state: CatalogState; revision: number }>;

export interface CatalogStore {
  load(): Promise<Saved | undefined>;
  /** Saves if the revision is still `expected` (0 for the first save), and gives the new one; else `undefined`. */
  save(state: CatalogState, expected: number): Promise<number | undefined>;
  /** The present revision, or 0. */
  revision(): Promise<number>;
  /** Indexes count up from 0. False, and nothing is written, where there is a batch at `index` already. */
  putSeeds(index: number, batch: SeedBatch): Promise<boolean>;
  getSeeds(index: number): Promise<SeedBatch | undefined>;
}

/** For settings and seeds, of which there is no second copy to repair them from. */
export function lostForGood(what: string, how: string): ShoalError {
  const remedy =
    'Restore it from a copy. Without one, crawl again in another --dir; `shoal import` takes the WARC files there.';
  return new ShoalError('CATALOG_DAMAGED', 'halted', `${what} ${how}. ${remedy}`);
}

export function newState(crawlId: string, suffixList: string, nowMs: number): CatalogState {
  return {
    format: CATALOG_FORMAT,
    crawlId,
    suffixList,
    epoch: 0,
    ranges: [],
    members: {},
    plan: { version: 1, sweepVersion: 1, given: {}, policies: [], lostDisks: [] },
    paused: false,
    runStartedAtMs: nowMs,
    seeds: { batches: 0, delivered: 0, count: 0, first: [] },
    retired: { pages: 0, bytes: 0 },
  };
}
