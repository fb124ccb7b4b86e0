// Two records of one URL become one, in any order and any number of times. The result must then be judged.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { hasLinks, type Result, type UrlRecord } from '../model/record.js';
import { sameClaims } from '../policy/claims.js';
import { worseFault } from './admit.js';
import { mergeListed } from './sitemap-offers.js';

export function mergeRecords(a: UrlRecord, b: UrlRecord): UrlRecord {
  const [later, earlier] = isLater(b, a) ? [b, a] : [a, b];
  const captures = new Map([...(a.captures ?? []), ...(b.captures ?? [])].map((c) => [`${c.file} ${c.offset}`, c]));
  for (const capture of earlier.url === later.url ? [] : (earlier.captures ?? [])) {
    captures.set(`${capture.file} ${capture.offset}`, { ...capture, url: capture.url ?? earlier.url });
  }
  const hasNewClaims = !sameClaims(a.claims, b.claims);
  const claims = hasNewClaims ? [...later.claims, ...earlier.claims] : later.claims;
  return {
    ...later,
    claims,
    arrival: Math.min(a.arrival, b.arrival),
    cash: Math.max(a.cash ?? 0, b.cash ?? 0) || undefined,
    captures: captures.size > 0 ? [...captures.values()].sort(byTime) : undefined,
    userChangedAtMs: Math.max(a.userChangedAtMs ?? 0, b.userChangedAtMs ?? 0) || undefined,
    chainFault: worseFault(later.chainFault, earlier.chainFault),
    listed: mergeListed(later.listed, earlier.listed),
    unspread: later.unspread ?? (hasNewClaims && leadsOn(later.result, claims) ? true : undefined),
  };
}

const byTime = (a: Capture, b: Capture): number =>
  a.atMs - b.atMs || Number(a.file > b.file) - Number(a.file < b.file) || a.offset - b.offset;

/** Whether `a` knows more than `b`. Two that know as much are ordered by spelling, so that either side picks the same. */
export function isLater(a: UrlRecord, b: UrlRecord): boolean {
  const theirs = progressOf(b);
  const lead = progressOf(a)
    .map((step, at) => step - (theirs[at] as number))
    .find((difference) => difference !== 0);
  return lead === undefined ? a.url < b.url : lead > 0;
}

/** The weightiest first: any result beats none, and more failed attempts beat fewer. */
function progressOf({ result, askAgain, retry, counted, checked }: UrlRecord): number[] {
  const askedAgain = [undefined, 'due', 'done'].indexOf(askAgain);
  return [
    ...(result?.stamp ?? [-1, -1]),
    askedAgain,
    checked?.atMs ?? 0,
    retry?.attempts ?? 0,
    retry?.atMs ?? 0,
    counted ? 1 : 0,
  ];
}

/** Whether other URLs are reached through this result. Whatever a seed proves to be, it leads to those of --sitemap. */
export const leadsOn = (result: Result | undefined, claims: readonly Claim[]): boolean =>
  result !== undefined && (hasLinks(result) || result.redirectTo !== undefined || claims.some(isForSeed));

const isForSeed = ({ role, depth }: Claim): boolean => role === 'PAGE' && depth === 0;
