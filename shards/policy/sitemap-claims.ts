// How a claim on a sitemap differs from one on a page. A sitemap lies one link past the page that led to it, and what
// it lists has the sitemap's own depth. The scope and --include choose among its URLs, and do not apply to the file.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { MAX_SITEMAP_BYTES } from '../../src/web/sitemap/listing.js';
import type { Address } from '../../src/web/url/address.js';
import type { Refusal, UrlRecord } from '../model/record.js';
import { refusalOf } from './admission.js';
import type { Rules } from './rules.js';

// The protocol allows one index, and real sites nest two. A sitemap counts as no page, so no other limit would end them.
const MAX_INDEXES = 3;
const SITEMAP_NAME = /sitemap|\.xml/i;
const SEED_NAME = /sitemap|\.(?:xml|txt|gz|rss|atom)(?:\?|$)/i;

export const isGuess = ({ role }: Claim): boolean => role === 'GUESS';
export const isForSitemap = ({ role }: Claim): boolean => role === 'SITEMAP' || role === 'GUESS';

/** A URL that shoal made up, and that has not proved to be a sitemap, is in no count and no list. */
export const isMereGuess = ({ claims, result }: UrlRecord): boolean =>
  claims.every(isGuess) && result?.listing === undefined;

/** `refusalOf`, for a claim of any role. */
export function refusalOfAny(claim: Claim, address: Address, rules: Rules): Refusal | undefined {
  if (!isForSitemap(claim)) return refusalOf(claim, address, rules);
  const { sitemaps, sitemapUrls } = rules.settings;
  if (!sitemaps && (isGuess(claim) || (!claim.nesting && sitemapUrls.length === 0))) {
    return { outcome: 'OUT_OF_SCOPE', reason: ['no-sitemaps'] };
  }
  // Many sites send every unknown path to their home page or a login.
  if (isGuess(claim) && !SITEMAP_NAME.test(address.path)) {
    return { outcome: 'OUT_OF_SCOPE', reason: ['guessed'] };
  }
  if ((claim.nesting ?? 0) > MAX_INDEXES) return { outcome: 'TRAP', reason: ['nested-sitemaps', MAX_INDEXES] };
  return refusalOf({ ...claim, role: 'PAGE', seed: address.url, depth: 0 }, address, rules);
}

/** Claims with the same name here lead to the same URLs at the same distance. */
export const reachOf = (claim: Claim, rules: Rules): string =>
  isForSitemap(claim) ? `${claim.role} ${rules.scopeOf(claim)}` : rules.scopeOf(claim);

/** A sitemap may be as large as its protocol allows, unless the user has given --max-size. */
export function maxBytesFor(claims: readonly Claim[], address: Address, { settings, plan }: Rules): number {
  const mayBeSitemap = claims.some(
    (claim) => isForSitemap(claim) || (claim.depth === 0 && SEED_NAME.test(address.path)),
  );
  if (!mayBeSitemap || plan.given['max-size'] !== undefined) return settings.maxSizeBytes;
  return Math.max(settings.maxSizeBytes, MAX_SITEMAP_BYTES);
}
