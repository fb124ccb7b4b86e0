// What is stored about a host: a few facts that move with its range, and counts that are derived from its records.
import type { Breaker, FaultKind } from './circuit-breaker.js';
import { fromSortable, QUEUE_PREFIX, SCHEDULE_PREFIX, sortable } from './keys.js';
import type { Lane } from './record.js';
import type { Estimate } from './response-times.js';

export type HostFacts = {
  /** The origins of its seeds. Only these get the user's credentials. */
  seeds?: readonly string[];
  allowPrivate?: boolean;
  /** A digest of the user's cookies, as they were when it was last asked. */
  cookiesMark?: string;
  /** When its last request ended, and how long that one earned it a rest. */
  endedAtMs?: number;
  restUntilMs?: number;
  /** What has been learned of it. */
  times?: Estimate;
  addressRange?: string;
  isProven?: true;
  faults?: Readonly<Partial<Record<FaultKind, number>>>;
  /** Answers that our own trouble held up, and that were not timed. */
  disturbed?: number;
  /** Its circuit breaker. Stored rows have it under this name. */
  sickness?: Breaker;
};

/** No entry of the lane sorts before `floor`. */
export type LaneCount = Readonly<{ count: number; floor: string }>;

export type HostRow = HostFacts & {
  /** Records that count as pages, and records that were refused. */
  pages: number;
  refused: number;
  lanes: Partial<Record<Lane, LaneCount>>;
  /** When the schedule has it due. Set exactly when a lane has an entry. */
  dueAtMs?: number;
};

export const NEW_HOST: Readonly<HostRow> = { pages: 0, refused: 0, lanes: {} };

export function factsOf(host: HostFacts): HostFacts {
  const { seeds, allowPrivate, endedAtMs, restUntilMs, times, addressRange, isProven, faults, disturbed, sickness } =
    host;
  const { cookiesMark } = host;
  const learned = { times, addressRange, isProven, faults, disturbed, sickness };
  return { seeds, allowPrivate, endedAtMs, restUntilMs, ...learned, ...(cookiesMark && { cookiesMark }) };
}

export const queuedOf = ({ lanes }: HostRow): number =>
  (lanes.asset?.count ?? 0) + (lanes.later?.count ?? 0) + (lanes.page?.count ?? 0);

export function mergeFacts(a: HostFacts, b: HostFacts): HostFacts {
  const most = (x?: number, y?: number): number | undefined => (x === undefined ? y : Math.max(x, y ?? 0));
  // What was learned goes with the later request.
  const later = (b.endedAtMs ?? 0) > (a.endedAtMs ?? 0) ? b : a;
  return {
    ...factsOf(later),
    seeds: a.seeds || b.seeds ? [...new Set([...(a.seeds ?? []), ...(b.seeds ?? [])])] : undefined,
    allowPrivate: a.allowPrivate || b.allowPrivate || undefined,
    restUntilMs: most(a.restUntilMs, b.restUntilMs),
    endedAtMs: most(a.endedAtMs, b.endedAtMs),
  };
}

export function isBlank(host: HostRow): boolean {
  if (host.pages > 0 || host.refused > 0 || host.dueAtMs !== undefined) return false;
  return Object.values(factsOf(host)).every((fact) => fact === undefined);
}

export const lanePrefix = (host: string, lane: Lane): string => `${QUEUE_PREFIX}${host} ${lane[0]}`;

/** The duplicate key of the URL that a lane's entry stands for. */
export const urlKeyOfEntry = (entry: string): string => entry.slice(entry.lastIndexOf(' ') + 1);

/** When an entry of the `later` lane is due. A floor that is not an entry gives a time no later than the first. */
export const timeOfEntry = (entry: string): number => fromSortable(entry.slice(entry.indexOf(' ') + 2)) || 0;

export const scheduleKey = (host: string, dueAtMs: number): string => `${SCHEDULE_PREFIX}${sortable(dueAtMs)} ${host}`;

export function splitScheduleKey(key: string): Readonly<{ host: string; dueAtMs: number }> {
  return { host: key.slice(key.indexOf(' ') + 1), dueAtMs: fromSortable(key.slice(SCHEDULE_PREFIX.length)) };
}
