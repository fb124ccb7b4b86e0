// Decides what is to be done about a record: queue it, refuse it, or let its result stand.
// A refusal that came later, as from robots.txt, is forgotten here; the host's actor finds it again at no cost.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Settings } from '../../src/settings/settings.js';
import type { Family } from '../../src/web/http/family.js';
import type { Address } from '../../src/web/url/address.js';
import { sortable } from '../model/keys.js';
import { diskOfFile } from '../model/meta.js';
import { type Refusal, revised, type UrlRecord, type Verdict } from '../model/record.js';
import { standingOf } from './cash.js';
import { type Weighed, weigh } from './claims.js';
import { isOnlyChecked } from './outside-links.js';
import { dueAtMs } from './recrawl-due.js';
import { hopsOf, isAsset, type Rules } from './rules.js';
import { isForSitemap, isGuess, maxBytesFor } from './sitemap-claims.js';

/** All that a judgement rests on, beside the record. */
export type JudgeContext = Readonly<{ address: Address; rules: Rules; hostPages: number }>;

export function judge(before: UrlRecord, context: JudgeContext): UrlRecord {
  const record = withoutLostCaptures(before, context.rules);
  const weighed = weigh(record.claims, context.address, context.rules, !isSettled(record));
  return revised(record, { claims: weighed.claims, verdict: verdictOn(record, weighed, context) });
}

/** Its answer is in, and every claim that it keeps has been passed on. */
function isSettled(record: UrlRecord): boolean {
  return record.result !== undefined && record.askAgain !== 'due' && !record.unspread;
}

/** Seeds, assets and sitemaps were asked for by name. --types is about the documents that are merely linked. */
export function wantsFamily(claims: readonly Claim[], family: Family, settings: Settings): boolean {
  return (
    settings.types.includes(family) ||
    claims.some((claim) => claim.depth === 0 || isAsset(claim) || isForSitemap(claim))
  );
}

export function hostLimitRefusal(hostPages: number, { maxPagesPerHost, scope }: Settings): Refusal | undefined {
  if (maxPagesPerHost === undefined || hostPages < maxPagesPerHost) return undefined;
  return { outcome: 'OVER_LIMIT', reason: ['max-pages-per-host', scope === 'web' ? 'site' : 'host', maxPagesPerHost] };
}

function verdictOn(record: UrlRecord, { claims, refusal }: Weighed, context: JudgeContext): Verdict | undefined {
  const { settings } = context.rules;
  if (record.result && (refusal || !needsAskingAgain(record, claims, context))) {
    const shown = chainRefusal(record, settings);
    const { pass } = context.rules.plan;
    const atMs = pass && !refusal ? dueAtMs(revised(record, { claims }), record.result, pass) : undefined;
    return atMs === undefined ? shown : { outcome: 'QUEUED', lane: 'later', order: sortable(atMs), again: true, shown };
  }
  if (refusal) return refusal;

  if (record.retry) return { outcome: 'QUEUED', lane: 'later', order: sortable(record.retry.atMs) };
  if (record.counted) return { outcome: 'QUEUED', lane: 'later', order: sortable(0) };
  // A guess is in no count, so it must not be left waiting for --max-pages.
  if (claims.some(isAsset) || claims.every(isGuess) || isOnlyChecked(claims, context.address, context.rules))
    return { outcome: 'QUEUED', lane: 'asset', order: sortable(record.arrival) };
  const priority = claims.some((claim) => hopsOf(claim) > 0) ? '0' : '1';
  const { depth } = claims[0] as Claim;
  const standing = settings.order === 'importance' && depth > 0 ? standingOf(record.cash ?? 0) : '';
  const byPlugin = context.rules.plugin?.orderOf(record.url) ?? '';
  if (typeof byPlugin !== 'string') return byPlugin;
  const order = priority + byPlugin + standing + sortable(depth) + sortable(record.arrival);
  return hostLimitRefusal(context.hostPages, settings) ?? { outcome: 'QUEUED', lane: 'page', order };
}

function needsAskingAgain(
  { result, askAgain }: UrlRecord,
  claims: readonly Claim[],
  { address, rules }: JudgeContext,
): boolean {
  if (askAgain === 'due') return true;
  if (isOnlyChecked(claims, address, rules)) return false;
  if (result?.reason?.[0] === 'outside-link') return true;
  if (result && rules.jsonFollower?.hasYetToRead(result)) return !claims.every(isAsset);
  if (result?.cutAtBytes !== undefined) return maxBytesFor(claims, address, rules) > result.cutAtBytes;
  return result?.outcome === 'UNWANTED_TYPE' && wantsFamily(claims, result.family ?? 'other', rules.settings);
}

function chainRefusal({ chainFault, result }: UrlRecord, { maxRedirects }: Settings): Refusal | undefined {
  if (!chainFault || result?.redirectTo === undefined) return undefined;
  if (chainFault.loopAt !== undefined) {
    return { outcome: 'TOO_MANY_REDIRECTS', reason: ['redirect-loop', chainFault.loopAt] };
  }
  if (chainFault.hops <= maxRedirects) return undefined;
  return { outcome: 'TOO_MANY_REDIRECTS', reason: ['redirect-chain', maxRedirects] };
}

function withoutLostCaptures(record: UrlRecord, { lostDisks }: Rules): UrlRecord {
  if (lostDisks.size === 0 || !record.captures) return record;
  const isLost = (file: string | undefined): boolean => file !== undefined && lostDisks.has(diskOfFile(file));
  const captures = record.captures.filter(({ file }) => !isLost(file));
  // What a lost shard spent of --max-pages is given out again, so a page that it paid for must be paid for anew.
  const wasPaidThere = record.result ? isLost(record.result.file) : captures.length < record.captures.length;
  if (!wasPaidThere) return { ...record, captures };
  return { ...record, captures, result: undefined, unspread: undefined, askAgain: undefined, counted: undefined };
}
