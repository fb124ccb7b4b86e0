// How cash moves between records under --order importance. It decides only a URL's place in its queue, so an offer
// that is lost or taken twice does no harm.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { isVote } from '../../src/content/links/votes.js';
import { extended } from '../model/fingerprint.js';
import { revised, type StoredLinks, type UrlRecord } from '../model/record.js';
import { purseOf } from '../policy/cash.js';
import { type JudgeContext, judge } from '../policy/judge.js';
import type { Rules } from '../policy/rules.js';
import { refusalOfAny } from '../policy/sitemap-claims.js';
import type { Outgoing } from './offers.js';

/** A page pays as it leaves the queue, and not when its links are offered again. */
export const isLeavingQueue = ({ verdict }: UrlRecord): boolean => verdict?.outcome === 'QUEUED' && !verdict.again;

/** Offers without a claim, which the seen cache does not stop. They must follow those that make the records. */
export function* cashOffers(
  { url, result, cash = 0 }: UrlRecord,
  stored: StoredLinks | undefined,
  source: Claim,
  rules: Rules,
): Generator<Outgoing> {
  const target = result?.redirectTo === undefined ? undefined : rules.urls.parse(result.redirectTo);
  if (target) yield { address: target, offer: { url: target.url, cash } };
  if (target || !stored || result?.nofollow) return;

  const resolve = rules.urls.resolverFor(url, stored.base, result?.charset);
  const claim: Claim = { role: 'PAGE', seed: source.seed, depth: source.depth + 1, via: url };
  const ownKey = rules.addressOf(url).key;
  // Hrefs by their keys' fingerprints. Under a long base, the addresses would take many times the page's memory.
  const paid = new Map<number, string>();
  for (const [href, kind, , rel] of stored.links) {
    const address = isVote(kind, rel) ? resolve(href) : undefined;
    if (!address || address.key === ownKey || refusalOfAny(claim, address, rules)) continue;
    const { high, low } = extended(rules.seen.root, address.key);
    paid.set(high * 2 ** 21 + (low >>> 11), href);
  }
  const share = purseOf(cash, source.depth === 0) / paid.size;
  for (const href of paid.values()) {
    const address = resolve(href);
    if (address) yield { address, offer: { url: address.url, cash: share } };
  }
}

/** Only a page that still waits has a use for cash. */
export function withCash(record: UrlRecord, cash: number, context: JudgeContext): UrlRecord {
  if (record.verdict?.outcome !== 'QUEUED' || record.verdict.lane !== 'page') return record;
  return judge(revised(record, { cash: (record.cash ?? 0) + cash }), context);
}
