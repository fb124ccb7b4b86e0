// The claims that a fetched URL hands on: to the target of its redirect, and to each of its links.
import type { Claim, LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import { inScope } from '../../src/scope/scope.js';
import type { Address } from '../../src/url/address.js';
import { doubtOffer } from '../origins/doubt.js';
import { isAsset, type Rules } from '../policy/rules.js';
import type { Fingerprint } from '../policy/seen-cache.js';
import { isForSitemap, refusalOfAny } from '../sitemaps/claims.js';
import { listedOffers, sitemapOffers } from '../sitemaps/offers.js';
import { leadersOf } from './claims.js';
import { cashOffers } from './importance.js';
import { addLinkOffers } from './link-offers.js';
import type { StoredLinks, UrlRecord } from './record.js';

/** An offer with its URL parsed. With a `fingerprint`, it goes into the seen cache once it is made. */
export type Outgoing = Readonly<{ address: Address; offer: LinkOffer; fingerprint?: Fingerprint }>;

/** All that the record leads to, but for what the seen cache has. `sitemaps` are those that its robots.txt names. */
export function offersFrom(
  record: UrlRecord,
  stored: StoredLinks | undefined,
  rules: Rules,
  sitemaps: readonly string[] = [],
): Outgoing[] {
  const page = rules.addressOf(record.url);
  const admitted = record.claims.filter((claim) => !refusalOfAny(claim, page, rules));
  let outgoing: Outgoing[] = [];
  for (const claim of admitted) {
    const offer = redirectOffer(record, claim, rules) ?? doubtOffer(record, claim);
    if (offer) outgoing.push({ address: rules.addressOf(offer.url), offer });
  }
  if (admitted.length === 0 || rules.policyFor(page.host) === 'read') return outgoing;
  for (const claim of leadersOf(admitted, rules)) {
    if (!isAsset(claim) && !isForSitemap(claim)) outgoing.push(...sitemapOffers(record, claim, sitemaps, rules));
    if (stored && record.result?.listing) {
      if (!isAsset(claim)) outgoing = outgoing.concat(listedOffers(record, stored, claim, rules));
      continue;
    }
    if (isForSitemap(claim)) continue;
    // An error page that is sent in place of a script is not part of the crawl.
    if (stored && (!isAsset(claim) || record.result?.family === 'css'))
      addLinkOffers(outgoing, record, stored, claim, rules);
  }
  if (rules.settings.order !== 'importance') return outgoing;
  const source = admitted.find((claim) => !isAsset(claim) && !isForSitemap(claim));
  return source ? outgoing.concat(cashOffers(record, stored, source, rules)) : outgoing;
}

/** A redirect's target stands in for its source: the same depth and role, and one more hop. */
export function redirectOffer({ url, result }: UrlRecord, claim: Claim, rules: Rules): LinkOffer | undefined {
  const target = result?.redirectTo === undefined ? undefined : rules.urls.parse(result.redirectTo);
  if (!target) return undefined;
  const movesScope = claim.depth === 0 && !inScope(rules.settings.scope, rules.addressOf(claim.seed), target);
  const redirects = {
    chain: [...(claim.redirects?.chain ?? []), url],
    setCookie: Boolean(claim.redirects?.setCookie || result?.setCookie),
    inferred: result?.inferred,
  };
  // Nofollow spoke of the link, and that has been followed.
  const role = claim.role === 'NOFOLLOW' ? 'PAGE' : claim.role;
  const seed = movesScope ? target.url : claim.seed;
  return { url: target.url, claim: { ...claim, role, seed, via: url, redirects } };
}
