// What a host waits for, and why.
import type { Host } from '../../proto/generated/shoal/v1/reader.js';
import { formatDuration } from '../../src/base/units.js';
import type { HostActivity } from '../../src/ports/host-turns.js';
import { worded } from '../../src/reasons/reason.js';
import { type HostRow, queuedOf } from '../model/host-row.js';
import type { Refusal } from '../model/record.js';

export type HostState = Pick<Host, 'condition' | 'reason' | 'waitsFor' | 'sinceMs' | 'nextAtMs'>;
/** What came of asking for the host's robots.txt files. */
export type RobotsNews = Readonly<{ crawlDelayMs?: number; failure?: Refusal }>;

// `state` has a released, fixed set of values, so each further condition counts as one of those.
const COUNTS_AS: Readonly<Record<string, string>> = { asking: 'ready', held: 'ready', failed: 'done', blocked: 'done' };
export const broadStateOf = ({ condition }: HostState): string => COUNTS_AS[condition] ?? condition;

export function stateOf(
  row: HostRow,
  robots: RobotsNews,
  activity: HostActivity | undefined,
  nowMs: number,
): HostState {
  const { sickness, endedAtMs } = row;
  const queued = queuedOf(row);
  const readyAtMs = Math.max(row.restUntilMs ?? 0, sickness?.untilMs ?? 0, row.dueAtMs ?? 0);
  const nextAtMs = queued > 0 && readyAtMs > nowMs ? readyAtMs : undefined;
  if (sickness?.givenUpIn !== undefined) {
    const reason = `It kept failing. ${worded(sickness.cause)}`;
    return { condition: 'given-up', reason, sinceMs: sickness.sinceMs, nextAtMs };
  }
  if (queued === 0 && !activity) return endOf(row, robots);
  if (activity?.waitsFor === 'other-crawl')
    return { condition: 'held', reason: 'Another crawl has it. The crawls take turns.', ...activity };
  if (sickness) {
    const [condition, news] = sickness.parks
      ? ['parked', 'It keeps failing, and will be tried with one request.']
      : ['slowed', 'Its last request failed.'];
    const reason = `${news} ${worded(sickness.cause)}${activity ? ' It is being asked again.' : ''}`;
    return { condition, reason, waitsFor: 'recovery', sinceMs: sickness.sinceMs, nextAtMs };
  }
  if (activity)
    return { condition: 'asking', reason: 'It has been asked, and has yet to answer in full.', ...activity };
  if (nextAtMs === undefined) return { condition: 'ready' };
  const [waitsFor, reason] = restOf(row, robots);
  return { condition: 'resting', reason, waitsFor, sinceMs: endedAtMs, nextAtMs };
}

function endOf({ sickness, isProven, endedAtMs, refused }: HostRow, { failure }: RobotsNews): HostState {
  if (failure?.outcome === 'PRIVATE_ADDRESS') return { condition: 'blocked', reason: worded(failure.reason) };
  const cause = failure?.reason ?? sickness?.cause;
  if (cause && !isProven) {
    const reason = `No page could be fetched from it. ${worded(cause)}`;
    return { condition: 'failed', reason, sinceMs: sickness?.sinceMs ?? endedAtMs };
  }
  if (!isProven && refused > 0) return { condition: 'done', reason: 'Its URLs were left out. Each of them says why.' };
  return { condition: 'done', reason: sickness && `Its last request failed. ${worded(sickness.cause)}` };
}

function restOf(row: HostRow, { crawlDelayMs }: RobotsNews): [waitsFor: string, reason: string] {
  if (queuedOf(row) === row.lanes.later?.count) return ['retry', 'Its URLs wait to be tried again.'];
  // A rest is a millisecond longer than the delay that sets it.
  const restMs = (row.restUntilMs ?? 0) - (row.endedAtMs ?? 0) - 1;
  if (!crawlDelayMs || crawlDelayMs < restMs) return ['delay', 'It rests between requests.'];
  return ['crawl-delay', `Its robots.txt asks for ${formatDuration(crawlDelayMs)} between requests (Crawl-delay).`];
}
