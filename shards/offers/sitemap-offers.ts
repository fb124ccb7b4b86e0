// The offers that lead to a site's sitemaps, and those that a sitemap or a feed makes. Both follow from a record and
// its claims, as links do, so they are made again when a better claim comes.
import type { Claim, Listed } from '../../proto/generated/shoal/v1/shard.js';
import { LinkBase } from '../../src/web/url/link-base.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import { isOutsideScope } from '../policy/outside-links.js';
import type { Rules } from '../policy/rules.js';
import { isForSitemap } from '../policy/sitemap-claims.js';
import type { Outgoing } from './offers.js';

/** A seed or a home page leads to its origin's sitemaps. `named` are those in its robots.txt. */
export function sitemapOffers(record: UrlRecord, source: Claim, named: readonly string[], rules: Rules): Outgoing[] {
  const { sitemapUrls, scope, maxDepth = Infinity } = rules.settings;
  const page = rules.addressOf(record.url);
  if (source.depth > 0 && page.path !== '/') return [];
  if (record.result?.redirectTo !== undefined || scope === 'page' || source.depth >= maxDepth) return [];

  const sitemaps = rules.settings.sitemaps && record.result?.family === 'html' && !record.result.listing;
  const known = [...(source.depth === 0 ? sitemapUrls : []), ...(sitemaps ? named : [])];
  const role = known.length > 0 ? 'SITEMAP' : 'GUESS';
  const claim: Claim = { role, seed: source.seed, depth: source.depth + 1, via: record.url };
  const resolve = rules.urls.resolverFor(`${page.origin}/robots.txt`, undefined, undefined);
  return (known.length === 0 && sitemaps ? ['/sitemap.xml'] : known).flatMap((href) => {
    const address = resolve(href);
    return address ? [{ address, offer: { url: address.url, claim } }] : [];
  });
}

/** They pass the seen cache by, since a URL that is known already has yet to learn that it is listed. */
export function* listedOffers(
  record: UrlRecord,
  stored: StoredLinks,
  source: Claim,
  rules: Rules,
): Generator<Outgoing> {
  const format = record.result?.listing;
  // Any text file can begin with a URL. It is a sitemap only if someone said so.
  if (format === 'text' && source.depth > 0 && !isForSitemap(source)) return;
  const depth = source.depth + (isForSitemap(source) ? 0 : 1);
  const common = { seed: source.seed, depth, via: record.url };
  const isIndex = format === 'sitemapindex';
  const claim: Claim = isIndex
    ? { ...common, role: 'SITEMAP', nesting: (source.nesting ?? 0) + 1 }
    : { ...common, role: record.result?.nofollow ? 'NOFOLLOW' : 'PAGE' };
  const base = new LinkBase(record.url, undefined, undefined);
  for (const [href, kind, , , , lastmodMs] of stored.links) {
    const address = rules.urls.linkFrom(base, href);
    const listed: Listed = { inSitemap: kind === 'listed' || isForSitemap(source), lastmodMs };
    if (!address) continue;
    const isOutside = !isIndex && isOutsideScope(claim, address, rules);
    yield { address, offer: { url: address.url, claim: isOutside ? { ...claim, fromSitemap: true } : claim, listed } };
  }
}

/** Merges in any order. Gives `a` itself where `b` adds nothing. */
export function mergeListed(a: Listed | undefined, b: Listed | undefined): Listed | undefined {
  if (!a || !b) return a ?? b;
  const inSitemap = a.inSitemap || b.inSitemap;
  const lastmodMs = (b.lastmodMs ?? -Infinity) > (a.lastmodMs ?? -Infinity) ? b.lastmodMs : a.lastmodMs;
  return inSitemap === a.inSitemap && lastmodMs === a.lastmodMs ? a : { inSitemap, lastmodMs };
}
