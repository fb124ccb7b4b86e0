// A host's circuit breaker. A run of faults slows the host, then opens the breaker, which lets only single trials
// through, and at last gives the host up. One good answer closes it.
//
// Invariant: a host that only fails is given up after a bounded number of requests, and in bounded time.
import type { Reason } from '../../src/reasons/reason.js';
import { MAX_RETRY_AFTER_MS } from '../../src/web/http/retry-after.js';
import type { Refusal } from './record.js';

export type FaultKind = 'timeouts' | 'serverErrors' | 'rateLimits' | 'connectionErrors';

export type Fault = Readonly<{
  kind: FaultKind;
  outcome: Refusal['outcome'];
  cause: Reason;
  status?: number;
  /** From Retry-After. */
  askedMs: number;
}>;

export type Breaker = Readonly<{
  sinceMs: number;
  strikes: number;
  /** How often it has opened. Each time but the first follows a trial that failed. */
  parks: number;
  /** No page is asked for before this. */
  untilMs: number;
  outcome: Refusal['outcome'];
  cause: Reason;
  /** The sweep under which it was given up. A later one gives it a new chance. */
  givenUpIn?: number;
}>;

export type Circumstances = Readonly<{
  nowMs: number;
  request: 'first' | 'retry' | 'robots';
  /** It has answered a request for a page well. */
  isProven: boolean;
  queued: number;
  retries: number;
  sweepVersion: number;
}>;

const STRIKES_TO_OPEN = 50;
const SLOWING_PER_STRIKE_MS = 10;
const FIRST_OPEN_MS = 2000;
const MAX_OPEN_MS = 5 * 60_000;
// The more URLs there are to lose, the longer a host is waited for.
const MANY_URLS = 100;
const PATIENCE_MS = { few: 3 * 60_000, many: 30 * 60_000 };
const EXTRA_TRIALS = { few: 2, many: 7 };
const GIVEN_UP_FOR_MS = 10 * 60_000;

export function afterFault(stored: Breaker | undefined, fault: Fault, at: Circumstances): Breaker {
  const { nowMs } = at;
  // Requests that were under way as it opened say nothing new.
  if (stored && (givenUp(stored, nowMs, at.sweepVersion) || (stored.parks > 0 && nowMs < stored.untilMs)))
    return stored;
  const before = stored?.givenUpIn === undefined ? stored : undefined;
  const sinceMs = before?.sinceMs ?? nowMs;
  const strikes = (before?.strikes ?? 0) + strikesFor(fault, at);
  const parks = (before?.parks ?? 0) + (strikes >= STRIKES_TO_OPEN && at.request !== 'robots' ? 1 : 0);
  const ownMs = parks > 0 ? Math.min(FIRST_OPEN_MS * 2 ** (parks - 1), MAX_OPEN_MS) : strikes * SLOWING_PER_STRIKE_MS;

  const stake = at.isProven && at.queued >= MANY_URLS ? 'many' : 'few';
  const trials = Math.max(1, at.retries + (at.isProven ? EXTRA_TRIALS[stake] : 0));
  const outlastsPatience = nowMs + fault.askedMs - sinceMs > PATIENCE_MS[stake];
  const isHopeless =
    parks > trials ||
    (outlastsPatience && (parks > 1 || (before !== undefined && fault.askedMs >= 60_000))) ||
    (fault.askedMs >= MAX_RETRY_AFTER_MS && !at.isProven);
  const untilMs = nowMs + Math.max(fault.askedMs, isHopeless ? 0 : ownMs);
  const givenUpIn = isHopeless ? at.sweepVersion : undefined;
  return { sinceMs, strikes, parks, untilMs, outcome: fault.outcome, cause: fault.cause, givenUpIn };
}

/** What becomes of its URLs, while it is given up. */
export function givenUp(breaker: Breaker | undefined, nowMs: number, sweepVersion: number): Refusal | undefined {
  if (breaker?.givenUpIn === undefined || nowMs >= breaker.untilMs + GIVEN_UP_FOR_MS) return undefined;
  if (breaker.givenUpIn !== sweepVersion && nowMs >= breaker.untilMs) return undefined;
  return { outcome: breaker.outcome, reason: ['host-given-up', breaker.cause] };
}

export const isOpen = (breaker: Breaker | undefined): boolean =>
  breaker !== undefined && breaker.parks > 0 && breaker.givenUpIn === undefined;

/** A few broken URLs must not open the breaker of a host that is well. Only a timeout is so costly that each one counts. */
function strikesFor({ kind, status }: Fault, { request, isProven }: Circumstances): number {
  if (request === 'robots') return 0;
  if (kind === 'timeouts') return 20;
  if (request === 'retry') return 0;
  // A 500 comes from one page's code, and whole folders of a working site give it.
  return status === 500 && isProven ? 1 : 10;
}

/** The URL that opened the breaker stands back, so that the trial is made with another if there is one. */
export function retryAtMs(breaker: Breaker | undefined, wantedAtMs: number): number {
  return breaker && isOpen(breaker) ? Math.max(wantedAtMs, breaker.untilMs + 1000) : wantedAtMs;
}
