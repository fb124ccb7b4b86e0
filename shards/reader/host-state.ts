// What a host waits for, and why.
import type { Host } from '../../proto/generated/shoal/v1/reader.js';
import { formatDuration } from '../../src/base/units.js';
import type { HostActivity } from '../../src/ports/host-turns.js';
import { worded } from '../../src/reasons/reason.js';
import { type HostRow, queuedOf } from '../model/host-row.js';
import type { Refusal } from '../model/record.js';

export type HostState = Pick<Host, 'state' | 'reason' | 'waitsFor' | 'sinceMs' | 'nextAtMs'>;
/** What came of asking for the host's robots.txt files. */
export type RobotsNews = Readonly<{ crawlDelayMs?: number; failure?: Refusal }>;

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
    return { state: 'given-up', reason, sinceMs: sickness.sinceMs, nextAtMs };
  }
  if (queued === 0 && !activity) return endOf(row, robots);
  if (activity?.waitsFor === 'other-crawl')
    return { state: 'held', reason: 'Another crawl has it. The crawls take turns.', ...activity };
  if (sickness) {
    const [state, news] = sickness.parks
      ? ['parked', 'It keeps failing, and will be tried with one request.']
      : ['slowed', 'Its last request failed.'];
    const reason = `${news} ${worded(sickness.cause)}${activity ? ' It is being asked again.' : ''}`;
    return { state, reason, waitsFor: 'recovery', sinceMs: sickness.sinceMs, nextAtMs };
  }
  if (activity) return { state: 'asking', reason: 'It has been asked, and has yet to answer in full.', ...activity };
  if (nextAtMs === undefined) return { state: 'ready' };
  const [waitsFor, reason] = restOf(row, robots);
  return { state: 'resting', reason, waitsFor, sinceMs: endedAtMs, nextAtMs };
}

function endOf({ sickness, isProven, endedAtMs, refused }: HostRow, { failure }: RobotsNews): HostState {
  if (failure?.outcome === 'PRIVATE_ADDRESS') return { state: 'blocked', reason: worded(failure.reason) };
  const cause = failure?.reason ?? sickness?.cause;
  if (cause && !isProven) {
    const reason = `No page could be fetched from it. ${worded(cause)}`;
    return { state: 'failed', reason, sinceMs: sickness?.sinceMs ?? endedAtMs };
  }
  if (!isProven && refused > 0) return { state: 'done', reason: 'Its URLs were left out. Each of them says why.' };
  return { state: 'done', reason: sickness && `Its last request failed. ${worded(sickness.cause)}` };
}

function restOf(row: HostRow, { crawlDelayMs }: RobotsNews): [waitsFor: string, reason: string] {
  if (queuedOf(row) === row.lanes.later?.count) return ['retry', 'Its URLs wait to be tried again.'];
  // A rest is a millisecond longer than the delay that sets it.
  const restMs = (row.restUntilMs ?? 0) - (row.endedAtMs ?? 0) - 1;
  if (!crawlDelayMs || crawlDelayMs < restMs) return ['delay', 'It rests between requests.'];
  return ['crawl-delay', `Its robots.txt asks for ${formatDuration(crawlDelayMs)} between requests (Crawl-delay).`];
}
