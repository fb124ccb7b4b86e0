// What a shard knows about itself. It is written with every commit, so it always agrees with the other rows.
import type { Figures } from '../../src/rpc/membership.js';
import type { WarcMark } from '../../src/warc/series.js';
import type { Family } from '../../src/web/http/family.js';
import type { Estimate } from './response-times.js';
import type { Sizes } from './sizes.js';

/** Counters derived from the records. */
export type Tally = {
  byOutcome: Record<string, number>;
  byStatus: Record<string, number>;
  seedsFetched: number;
  /** Records that wait to be asked for again. */
  again?: number;
};

/** Every request's end was recorded, under the map of this epoch. A rest from `takenOverAtMs` may still be owed. */
export type CleanStop = Readonly<{ epoch: number; takenOverAtMs: number }>;

export type Recheck = 'unchanged' | 'changed' | 'gone' | 'failed' | 'added';

/** Only `store/meta-owner.ts` changes it. */
export type Meta = Readonly<{
  format: number;
  /** Names this store and its WARC files. A shard that comes back with another one has lost its disk. */
  disk: string;
  crawlId?: string;
  /** The highest map epoch and plan version seen. A catalog whose state was set back must go beyond them. */
  seenEpoch: number;
  seenPlanVersion: number;
  /** How often the shard has started. */
  boot: number;
  /** The number of the last commit. Absent in a store that has had no numbered one. */
  commit?: number;
  /** Set while `verify --repair` has yet to give back what the WARC files have. */
  isUnderRepair?: true;
  /** Set for good, before the first WARC file is dropped or inherited as a note. */
  dropsFiles?: true;
  /** Absent while the shard runs, and so after a crash. */
  cleanStop?: CleanStop;
  /** Numbers arrivals, results and outbox rows. */
  sequence: number;
  /** The WARC's committed length. */
  warc?: WarcMark;
  /** A part of another shard's file is being appended here. What lies past `offset` may not have been synced. */
  receiving?: Readonly<{ name: string; offset: number }>;
  /** The plan that every record has been judged by. */
  sweptVersion: number;
  /** How far the sweep for a later plan has come. */
  sweep?: Readonly<{ version: number; from: string }>;
  tally: Tally;
  /** Offers in the outbox, by the shard that they were meant for. */
  outbox: Readonly<Record<string, number>>;
  /** What this shard has fetched itself, wherever the records are now. */
  spent: Readonly<{ pages: number; bytes: number; requests: number; warcBytes: number }>;
  /** The sum of its hosts' `pages`. A store that an older shoal began has none. */
  keptPages?: number;
  /** What its requests under a recrawl have found. */
  rechecks?: Readonly<Partial<Record<Recheck, number>>>;
  unrecorded: number;
  /** How often the process died while it read each of these records' pages. */
  crashes: Readonly<Record<string, number>>;
  /** Sizes and response times, over all its hosts. */
  learned?: Learned;
}>;

/** The fields that are simply set. */
export type Marks = Omit<
  Meta,
  'format' | 'disk' | 'commit' | 'warc' | 'tally' | 'spent' | 'outbox' | 'rechecks' | 'learned'
>;

/** What one step adds to the counters. */
export type Counts = Readonly<
  Partial<Record<'pages' | 'bytes' | 'requests' | 'keptPages' | 'unrecorded', number>> & { recheck?: Recheck }
>;

export function newMeta(format: number, disk: string): Meta {
  return {
    format,
    disk,
    seenEpoch: 0,
    seenPlanVersion: 0,
    boot: 0,
    // Nobody can have fetched under the first map before this store did.
    cleanStop: { epoch: 1, takenOverAtMs: 0 },
    sequence: 0,
    sweptVersion: 0,
    tally: { byOutcome: {}, byStatus: {}, seedsFetched: 0 },
    outbox: {},
    spent: { pages: 0, bytes: 0, requests: 0, warcBytes: 0 },
    keptPages: 0,
    unrecorded: 0,
    crashes: {},
  };
}

export const outboxSize = (meta: Meta): number => Object.values(meta.outbox).reduce((sum, count) => sum + count, 0);

/** The figures of a shard that is not running. */
export function figuresOf(meta: Meta): Figures {
  const { tally, spent } = meta;
  return {
    byOutcome: { ...tally.byOutcome },
    byStatus: { ...tally.byStatus },
    seedsFetched: tally.seedsFetched,
    again: tally.again,
    rechecks: meta.rechecks && { ...meta.rechecks },
    unrecorded: meta.unrecorded,
    outbox: outboxSize(meta),
    pages: spent.pages,
    keptPages: meta.keptPages,
    bytes: spent.bytes,
    rate: 0,
    openRequests: {},
    memoryBytes: 0,
    diskBytes: 0,
  };
}

/** A WARC file is named `<disk>-<serial>.warc.gz`. */
export const diskOfFile = (file: string): string => file.slice(0, file.lastIndexOf('-'));

export type Learned = {
  sizes: Partial<Record<Family, Sizes>>;
  timesByType: Partial<Record<Family, Estimate>>;
  timesByAddressRange: Record<string, Estimate>;
};
