// Queue entries and counters follow from a record before and after a change, here and nowhere else.
// So they cannot drift from the records, whether the change is a link, a fetch, a new plan or a move.
import { type HostRow, lanePrefix } from '../model/host-row.js';
import { splitRecordKey } from '../model/keys.js';
import type { Tally } from '../model/meta.js';
import { isAskedAgain, type Lane, leadingClaim, outcomeOf, type UrlRecord } from '../model/record.js';
import { isMereGuess } from '../policy/sitemap-claims.js';

export type LaneEntry = Readonly<{ lane: Lane; key: string }>;

export type Derived = Readonly<{
  removed?: LaneEntry;
  added?: LaneEntry;
  /** Set where the record has joined or left those whose links must be offered again. */
  unspread?: boolean;
}>;

/** Brings `host` and `tally` up to date in place, and gives the entries that must follow. */
export function derive(
  rowKey: string,
  before: UrlRecord | undefined,
  after: UrlRecord | undefined,
  host: HostRow,
  tally: Tally,
): Derived {
  if (before) count(before, -1, host, tally);
  if (after) count(after, 1, host, tally);
  const unspread = before?.unspread === after?.unspread ? undefined : after?.unspread === true;

  const removed = entryOf(rowKey, before);
  const added = entryOf(rowKey, after);
  if (removed?.key === added?.key) return { unspread };
  const left = removed && host.lanes[removed.lane];
  if (left) host.lanes[removed.lane] = left.count > 1 ? { count: left.count - 1, floor: left.floor } : undefined;
  if (added) {
    const { count = 0, floor = added.key } = host.lanes[added.lane] ?? {};
    host.lanes[added.lane] = { count: count + 1, floor: earlier(floor, added.key) };
  }
  return { removed, added, unspread };
}

export function entryOf(rowKey: string, record: UrlRecord | undefined): LaneEntry | undefined {
  if (record?.verdict?.outcome !== 'QUEUED') return undefined;
  const { lane, order } = record.verdict;
  const { host, key } = splitRecordKey(rowKey);
  return { lane, key: `${lanePrefix(host, lane)}${order} ${key}` };
}

export const isRefused = (record: UrlRecord): boolean => !record.result && record.verdict?.outcome !== 'QUEUED';

function count(record: UrlRecord, step: 1 | -1, host: HostRow, tally: Tally): void {
  if (record.counted) host.pages += step;
  if (isRefused(record)) host.refused += step;
  if (isAskedAgain(record)) tally.again = (tally.again ?? 0) + step;
  if (isMereGuess(record)) return;
  const outcome = outcomeOf(record);
  tally.byOutcome[outcome] = (tally.byOutcome[outcome] ?? 0) + step;
  const status = record.result?.status;
  if (status !== undefined) tally.byStatus[`${status}`] = (tally.byStatus[`${status}`] ?? 0) + step;
  if (leadingClaim(record).depth === 0 && (outcome === 'FETCHED' || record.result?.links)) tally.seedsFetched += step;
}

function earlier(a: string, b: string): string {
  if (a < b) return a;
  return b;
}
