// What a shard and the catalog say to each other over the bus, as JSON.
import type { HostPolicy, RangeMap, Stall, Uploads } from '../../proto/generated/shoal/v1/catalog.js';
import type { Given } from '../settings/settings.js';

/** One recrawl. It stays in the plan when it is over, and by then asks for nothing. */
export type Pass = Readonly<{
  /** The plan's version when it began. */
  id: number;
  pages: 'due' | 'all' | 'failed';
  startedAtMs: number;
  watch: boolean;
  everyMs?: number;
}>;

/** All that decides what becomes of a URL. */
export type Plan = Readonly<{
  version: number;
  /** The last version for which every shard must judge its records again. A new --delay, say, needs no sweep. */
  sweepVersion: number;
  given: Given;
  policies: readonly HostPolicy[];
  /** Pages whose only copy was on one of these are fetched again. */
  lostDisks: readonly string[];
  pass?: Pass;
}>;

export type Figures = Readonly<{
  byOutcome: Readonly<Record<string, number>>;
  byStatus: Readonly<Record<string, number>>;
  seedsFetched: number;
  /** URLs that wait to be asked for again. `byOutcome` has them under their last answer. */
  again?: number;
  rechecks?: Readonly<Record<string, number>>;
  unrecorded: number;
  outbox: number;
  pages: number;
  /** Its records that count as pages, whoever fetched them. A store that an older shoal began does not know. */
  keptPages?: number;
  bytes: number;
  rate: number;
  openRequests: Readonly<Record<string, number>>;
  pid?: number;
  uptimeMs?: number;
  memoryBytes: number;
  diskBytes: number;
  freeBytes?: number;
  uploads?: Uploads;
}>;

export type Heartbeat = Readonly<{
  id: string;
  address: string;
  /** Absent until the shard has joined a crawl. */
  crawlId?: string;
  suffixList: string;
  disk: string;
  disks: readonly string[];
  /** With `boot`, orders this shard's heartbeats. */
  beat: number;
  boot: number;
  /** The map and the plan that it acts on; 0 before its first lease. */
  epoch: number;
  planVersion: number;
  /** The highest epoch and plan version that its store has ever seen. */
  seenEpoch: number;
  seenPlanVersion: number;
  /** Ranges that it holds, that are wanted elsewhere, and in which it has stopped fetching. */
  released: readonly number[];
  /** Ranges that it does not hold and has rows of. Absent until it has looked. */
  strays?: readonly number[];
  /** The heir that has a copy of all its WARC files. */
  filesWith?: string;
  /** It has requests open, or rows to send, judge or commit. */
  working: boolean;
  /** It has URLs to fetch, now or on a timer, other than pages that wait for quota. */
  waiting: boolean;
  /** Rises with every commit. */
  commits: number;
  /** The last `Lease.round` that it has seen. */
  round: number;
  /** It may fetch until `figures.pages` reaches this. */
  pageQuota: number;
  wantsPages: boolean;
  heldBy?: 'min-free' | 'max-bytes' | 'outbox' | 'login';
  /** Why it is held by `login`, as a sentence, and the `Lease.run` in which that was found. */
  loginFault?: Readonly<{ text: string; run?: number }>;
  stall?: Stall;
  figures: Figures;
}>;

export type Lease = Readonly<{
  kind: 'lease';
  /** Changes when the crawl is started or resumed. */
  run?: number;
  crawlId: string;
  /** Counted by the shard, from when it sent the heartbeat. */
  leaseMs: number;
  /** Each is sent only where the shard's is out of date. */
  map?: RangeMap;
  plan?: Plan;
  /** No request may start: the crawl is paused or stopped, or waits for its seeds. */
  hold: boolean;
  /** Not every seed has reached a shard yet. */
  seedsToCome?: boolean;
  /** --max-time is up, so open requests are given up too. */
  timeUp: boolean;
  /** The crawl has finished or stopped, so the open WARC file goes to the archive too. */
  ended?: boolean;
  /** Changes with the catalog, and when that suspects the crawl has ended and wants to hear from everyone again. */
  round: number;
  /** Absent where there is no --max-pages. */
  pageQuota?: number;
  bytesElsewhere: number;
  /** For a draining shard, who takes its WARC files. */
  heir?: string;
}>;

export type HeartbeatReply =
  Lease | Readonly<{ kind: 'wait' }> | Readonly<{ kind: 'drained' }> | Readonly<{ kind: 'refused'; reason: string }>;

export const HEARTBEAT_MS = 1000;
// Several heartbeats can be lost before a shard stops fetching.
export const LEASE_MS = 5000;

/** The shard's end of the bus. Messages can be lost, late or repeated. */
export interface ShardBus {
  /** Gives `undefined` where no reply came in time. */
  beat(heartbeat: Heartbeat): Promise<HeartbeatReply | undefined>;
  /** The catalog has news, and asks for a heartbeat now. */
  onNudge(listener: () => void): void;
}

/** The catalog's end of the bus. */
export interface CatalogBus {
  onBeat(answer: (heartbeat: Heartbeat) => Promise<HeartbeatReply | undefined>): void;
  nudge(): void;
}

export type Gauges = Pick<Figures, 'pid' | 'uptimeMs' | 'memoryBytes' | 'diskBytes' | 'freeBytes'>;
