// How cash moves between records under --order importance. It decides only a URL's place in its queue, so an offer
// that is lost or taken twice does no harm.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { purseOf } from '../../src/rank/cash.js';
import { isVote } from '../../src/rank/votes.js';
import type { Address } from '../../src/url/address.js';
import type { Rules } from '../policy/rules.js';
import { refusalOfAny } from '../sitemaps/claims.js';
import { type Court, judge } from './judge.js';
import type { Outgoing } from './offers.js';
import { revised, type StoredLinks, type UrlRecord } from './record.js';

/** Offers without a claim, which the seen cache does not stop. They must follow those that make the records. */
export function cashOffers(
  record: UrlRecord,
  stored: StoredLinks | undefined,
  source: Claim,
  rules: Rules,
): Outgoing[] {
  const { url, result, verdict, cash = 0 } = record;
  // A page pays as it leaves the queue, and not when its links are offered again.
  if (verdict?.outcome !== 'QUEUED' || verdict.again) return [];
  const target = result?.redirectTo === undefined ? undefined : rules.urls.parse(result.redirectTo);
  if (target) return [{ address: target, offer: { url: target.url, cash } }];
  if (!stored || result?.nofollow) return [];

  const resolve = rules.urls.resolverFor(url, stored.base, result?.charset);
  const linked = new Map<string, Address>();
  for (const [href, kind, , rel] of stored.links) {
    const address = isVote(kind, rel) ? resolve(href) : undefined;
    if (address) linked.set(address.key, address);
  }
  linked.delete(rules.addressOf(url).key);
  const claim: Claim = { role: 'PAGE', seed: source.seed, depth: source.depth + 1, via: url };
  const paid = [...linked.values()].filter((address) => !refusalOfAny(claim, address, rules));
  const share = purseOf(cash, source.depth === 0) / paid.length;
  return paid.map((address) => ({ address, offer: { url: address.url, cash: share } }));
}

/** Only a page that still waits has a use for cash. */
export function withCash(record: UrlRecord, cash: number, court: Court): UrlRecord {
  if (record.verdict?.outcome !== 'QUEUED' || record.verdict.lane !== 'page') return record;
  return judge(revised(record, { cash: (record.cash ?? 0) + cash }), court);
}
