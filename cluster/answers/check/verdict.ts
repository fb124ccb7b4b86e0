// What the answer at the end of a link says about the link.
//
// Invariant: `broken` means that a reader's browser would fail too. What may befall only a crawler, or only this
// moment, is `unverified`.
import type { ReasonCode } from '../../../src/reasons/reason.js';

export const VERDICTS = ['broken', 'missing-fragment', 'soft-404', 'unverified'] as const;
export type LinkVerdict = (typeof VERDICTS)[number];

export type Answer = Readonly<{ outcome: string; status: number | null; causeCode: string | null }>;

/** The crawl did not go that far. Nothing forbids asking. */
export const UNASKED: readonly string[] = ['OUT_OF_SCOPE', 'NOFOLLOW', 'OVER_LIMIT', 'QUEUED'];

export const DEAD = ['TOO_MANY_REDIRECTS', 'INVALID_URL', 'DNS_FAILED', 'CONNECT_FAILED', 'TLS_FAILED', 'BAD_RESPONSE'];
/** A silent resolver says nothing of the host, and browsers fetch or remember a missing intermediate certificate. */
export const MAY_LOAD: readonly string[] = ['dns-unanswered', 'tls-incomplete-chain'] satisfies ReasonCode[];
export const BUSY = [408, 429];
/** Another's site may want a login, turn crawlers away or be down for an hour. One's own should not. */
export const REFUSED_OUTSIDE = [401, 403, 407, 451, 503];

export function verdictOn(answer: Answer, isOwn: boolean): 'alive' | 'broken' | 'unverified' {
  const { outcome, status, causeCode } = answer;
  if (outcome === 'TOO_MANY_REDIRECTS') return 'broken';
  if (status === null) return DEAD.includes(outcome) && !MAY_LOAD.includes(causeCode ?? '') ? 'broken' : 'unverified';
  if (causeCode === 'challenge') return 'unverified';
  // However the download ended, the server had it. A redirect that is left here leads off the web, as to mailto:.
  if (status < 300 || status === 304 || outcome === 'REDIRECTED') return 'alive';
  if (status > 599 || BUSY.includes(status)) return 'unverified';
  return !isOwn && REFUSED_OUTSIDE.includes(status) ? 'unverified' : 'broken';
}
