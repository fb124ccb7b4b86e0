// Two records of one URL become one, in any order and any number of times. The result must then be judged.
import { worseFault } from './admit.js';
import { sameClaims } from './claims.js';
import type { Result, UrlRecord } from './record.js';

export function mergeRecords(a: UrlRecord, b: UrlRecord): UrlRecord {
  const [later, earlier] = isLater(b, a) ? [b, a] : [a, b];
  const captures = new Map([...(a.captures ?? []), ...(b.captures ?? [])].map((c) => [`${c.file} ${c.offset}`, c]));
  for (const capture of earlier.url === later.url ? [] : (earlier.captures ?? [])) {
    captures.set(`${capture.file} ${capture.offset}`, { ...capture, url: capture.url ?? earlier.url });
  }
  const hasNewClaims = !sameClaims(a.claims, b.claims);
  return {
    ...later,
    claims: hasNewClaims ? [...later.claims, ...earlier.claims] : later.claims,
    arrival: Math.min(a.arrival, b.arrival),
    captures: captures.size > 0 ? [...captures.values()].sort((x, y) => x.atMs - y.atMs) : undefined,
    chainFault: worseFault(later.chainFault, earlier.chainFault),
    unspread: later.unspread ?? (hasNewClaims && leadsOn(later.result) ? true : undefined),
  };
}

/** Whether `a` knows more than `b`: any result beats none, and more failed attempts beat fewer. */
export function isLater(a: UrlRecord, b: UrlRecord): boolean {
  if (!a.result && !b.result) return (a.retry?.attempts ?? 0) > (b.retry?.attempts ?? 0);
  if (!a.result || !b.result) return a.result !== undefined;
  const [stampA, stampB] = [a.result.stamp, b.result.stamp];
  const order = stampA[0] - stampB[0] || stampA[1] - stampB[1];
  return order === 0 ? a.askAgain !== undefined && b.askAgain === undefined : order > 0;
}

/** Whether other URLs are reached through this result. */
export const leadsOn = (result: Result | undefined): boolean =>
  result?.links !== undefined || result?.redirectTo !== undefined;
