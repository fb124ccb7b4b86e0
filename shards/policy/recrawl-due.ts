// When a URL that has its answer is to be asked for again.
//
// Invariant: this follows from the record and the plan alone, and reads no clock. So a recrawl that was killed goes on
// where it was, and a pass asks for no URL twice.
import { isFailure } from '../../src/base/outcome.js';
import type { Pass } from '../../src/rpc/membership.js';
import { DAY_MS, intervalMs, MIN_INTERVAL_MS, NO_EVIDENCE, USUAL_CHANGE_MS, weightAt } from '../model/change-rate.js';
import { leadingClaim, type Result, type UrlRecord } from '../model/record.js';
import { isMereGuess } from './sitemap-claims.js';

// Under --watch, the least rest of a URL that something says has changed. A thousand pages may share one script.
const MIN_REST_MS = 60_000;
// A history loses no version, so its growth is what is bounded: each further 500 entries double the page's interval.
// Even at one request a second, a history then stays under 15,000 entries for ten years.
const FREE_CAPTURES = 1000;
const CAPTURES_PER_DOUBLING = 500;

/** Its time in the `later` lane, or `undefined` where it is left alone. What is due at once goes by depth. */
export function dueAtMs(record: UrlRecord, result: Result, pass: Pass): number | undefined {
  if (record.retry) return record.retry.atMs;
  if (record.checked?.pass !== pass.id && isInPass(record, result, pass)) return leadingClaim(record).depth;
  if (!pass.watch) return undefined;
  const restMs = restOf(record, result, pass);
  const leastMs = Math.min(pass.everyMs ?? Infinity, MIN_INTERVAL_MS);
  const waitMs = isSaidToHaveChanged(record, result) ? Math.min(leastMs, MIN_REST_MS) : Math.max(leastMs, restMs);
  const doublings = Math.max(0, (record.captures?.length ?? 0) - FREE_CAPTURES) / CAPTURES_PER_DOUBLING;
  return askedAtMs(record, result) + Math.round(Math.min(waitMs * 2 ** doublings, Math.max(waitMs, 365 * DAY_MS)));
}

function isInPass(record: UrlRecord, result: Result, pass: Pass): boolean {
  if (pass.pages === 'failed') return hasFailed(record, result) || isUsedByChangedPage(record, result);
  if (isSaidToHaveChanged(record, result) || result.listing) return true;
  const isCached = isCode(record) && result.outcome === 'FETCHED' && result.cache?.lifetimeMs !== undefined;
  if (pass.pages === 'all' && !isCached) return true;
  return askedAtMs(record, result) + restOf(record, result, pass) <= pass.startedAtMs;
}

function restOf(record: UrlRecord, result: Result, { everyMs }: Pass): number {
  const { checked } = record;
  const lifetimeMs = result.cache?.lifetimeMs;
  if (isCode(record) && result.outcome === 'FETCHED' && lifetimeMs !== undefined && !checked?.failing)
    return lifetimeMs;
  if (everyMs !== undefined) return everyMs;
  const weight = weightAt(leadingClaim(record).depth);
  const learnedMs = intervalMs(checked?.evidence ?? NO_EVIDENCE, weight, guessOf(record, result));
  if (checked?.failing) return Math.min(learnedMs, MIN_INTERVAL_MS * 2 ** checked.failing.checks);
  // A sitemap speaks for many pages. A page's own lifetime is believed for a week, since many are set by habit.
  if (result.listing) return Math.min(learnedMs, DAY_MS);
  return Math.max(learnedMs, Math.min(lifetimeMs ?? 0, USUAL_CHANGE_MS));
}

/** A page that has stood for a year is likely to stand for a while yet. One made on request is always brand new. */
function guessOf({ listed }: UrlRecord, { atMs, cache }: Result): number {
  const ageMs = atMs - (listed?.lastmodMs ?? Date.parse(cache?.lastModified ?? ''));
  return ageMs > MIN_REST_MS ? Math.min(Math.max(ageMs, DAY_MS), 365 * DAY_MS) : USUAL_CHANGE_MS;
}

function isSaidToHaveChanged(record: UrlRecord, result: Result): boolean {
  // A lastmod that was known at the last check is no news, even if it lies in the future.
  const knownMs = record.checked?.lastmodMs ?? askedAtMs(record, result);
  return (record.listed?.lastmodMs ?? -Infinity) > knownMs || isUsedByChangedPage(record, result);
}

const isUsedByChangedPage = (record: UrlRecord, result: Result): boolean =>
  (record.userChangedAtMs ?? -Infinity) > askedAtMs(record, result);

function hasFailed(record: UrlRecord, { outcome }: Result): boolean {
  if (isMereGuess(record)) return false;
  return isFailure(outcome) || record.checked?.failing !== undefined || record.chainFault !== undefined;
}

const isCode = ({ claims }: UrlRecord): boolean => claims.every(({ role }) => role === 'CODE');
const askedAtMs = ({ checked }: UrlRecord, { atMs }: Result): number => Math.max(checked?.atMs ?? 0, atMs);
