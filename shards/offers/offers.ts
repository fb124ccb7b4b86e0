// The claims that a fetched URL hands on: to the target of its redirect, and to each of its links.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { Address } from '../../src/web/url/address.js';
import type { Fingerprint } from '../model/fingerprint.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import { leadersOf } from '../policy/claims.js';
import { isOutsideLink } from '../policy/outside-links.js';
import { isAsset, type Rules } from '../policy/rules.js';
import { isForSitemap, refusalOfAny } from '../policy/sitemap-claims.js';
import { hopOffers } from './hop-offers.js';
import { cashOffers, isLeavingQueue } from './importance.js';
import { linkOffers } from './link-offers.js';
import { routeOffers } from './route-offers.js';
import { listedOffers, sitemapOffers } from './sitemap-offers.js';

/** An offer with its URL parsed. With a `fingerprint`, it goes into the seen cache once it is made. */
export type Outgoing = Readonly<{ address: Address; offer: LinkOffer; fingerprint?: Fingerprint }>;

/**
 * All that the record leads to, but for what the seen cache has. Links are resolved only as their offers are taken.
 * `sitemaps` are those that its robots.txt names, and `pays` says that it hands on its cash.
 */
export function* offersFrom(
  record: UrlRecord,
  stored: StoredLinks | undefined,
  rules: Rules,
  sitemaps: readonly string[] = [],
  pays = isLeavingQueue(record),
): Generator<Outgoing> {
  const page = rules.addressOf(record.url);
  const admitted = record.claims.filter((claim) => !refusalOfAny(claim, page, rules));
  for (const claim of admitted) {
    for (const offer of hopOffers(record, claim, rules)) yield { address: rules.addressOf(offer.url), offer };
  }
  const followed = admitted.filter((claim) => !isOutsideLink(claim, page, rules));
  if (followed.length === 0 || rules.policyFor(page.host) === 'read') return;
  for (const claim of leadersOf(followed, rules)) {
    if (!isAsset(claim) && !isForSitemap(claim)) yield* sitemapOffers(record, claim, sitemaps, rules);
    if (stored && record.result?.listing) {
      if (!isAsset(claim)) yield* listedOffers(record, stored, claim, rules);
      continue;
    }
    if (isForSitemap(claim)) continue;
    // An error page that is sent in place of a script is not part of the crawl.
    if (stored && (!isAsset(claim) || record.result?.family === 'css')) yield* linkOffers(record, stored, claim, rules);
    if (stored?.routes && !isAsset(claim)) yield* routeOffers(record, stored, claim, rules);
  }
  if (!pays || rules.settings.order !== 'importance') return;
  const source = followed.find((claim) => !isAsset(claim) && !isForSitemap(claim));
  if (source) yield* cashOffers(record, stored, source, rules);
}
