// What the answer at the end of a link says about the link.
//
// Invariant: `broken` means that a reader's browser would fail too. What may befall only a crawler, or only this
// moment, is `unverified`.
import { CHALLENGE } from '../../../shards/visit/reasons.js';
import { isDnsUnanswered } from '../../../src/net/fetch/failures.js';
import { isIncompleteChain } from '../../../src/net/fetch/tls-failures.js';

export const VERDICTS = ['broken', 'missing-fragment', 'unverified'] as const;
export type LinkVerdict = (typeof VERDICTS)[number];

export type Answer = Readonly<{ outcome: string; status: number | null; reason: string | null }>;

/** The crawl did not go that far. Nothing forbids asking. */
export const UNASKED: readonly string[] = ['OUT_OF_SCOPE', 'NOFOLLOW', 'OVER_LIMIT', 'QUEUED'];

const DEAD = ['TOO_MANY_REDIRECTS', 'INVALID_URL', 'DNS_FAILED', 'CONNECT_FAILED', 'TLS_FAILED', 'BAD_RESPONSE'];
const BUSY = [408, 429];
/** Another's site may want a login, turn crawlers away or be down for an hour. One's own should not. */
const REFUSED_OUTSIDE = [401, 403, 407, 451, 503];

export function verdictOn(answer: Answer, isOwn: boolean): 'alive' | 'broken' | 'unverified' {
  const { outcome, status, reason } = answer;
  if (outcome === 'TOO_MANY_REDIRECTS') return 'broken';
  if (status === null) {
    const mayLoad = isDnsUnanswered(reason ?? '') || isIncompleteChain(reason ?? '');
    return DEAD.includes(outcome) && !mayLoad ? 'broken' : 'unverified';
  }
  // However the download ended, the server had it. A redirect that is left here leads off the web, as to mailto:.
  if (status < 300 || status === 304 || outcome === 'REDIRECTED') return 'alive';
  if (status > 599 || BUSY.includes(status) || reason?.includes(CHALLENGE)) return 'unverified';
  return !isOwn && REFUSED_OUTSIDE.includes(status) ? 'unverified' : 'broken';
}
