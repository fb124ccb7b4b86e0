// Which of a URL's claims are worth keeping.
//
// Invariant: a claim is dropped only for one that reaches all that it would, at no greater depth. So what is crawled
// does not depend on the order in which links arrive. Under a new plan the dropped ones are offered again.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Address } from '../../src/web/url/address.js';
import type { Refusal } from '../model/record.js';
import { isOutsideLink } from './outside-links.js';
import { hopsOf, isAsset, type Rules } from './rules.js';
import { isForSitemap, reachOf, refusalOfAny } from './sitemap-claims.js';

// Reached only where this many URLs redirect to one that is still in the queue. If that one then redirects too far,
// the rest stay REDIRECTED and are not marked TOO_MANY_REDIRECTS.
const MAX_CLAIMS = 64;

/** A URL is shown with the refusal that came nearest to letting it in. */
const NEARNESS: readonly string[] = ['CRASHED', 'OVER_LIMIT', 'TRAP', 'NOFOLLOW', 'OUT_OF_SCOPE', 'BLOCKED'];

/** The claims that are admitted, the best first; or else the best one and its refusal. */
export type Weighed = Readonly<{ claims: readonly Claim[]; refusal?: Refusal }>;

/** `keepChains` keeps a claim for each chain of redirects, while it is not known whether the chain goes on. */
export function weigh(claims: readonly Claim[], address: Address, rules: Rules, keepChains: boolean): Weighed {
  if (claims.length === 1) return { claims, refusal: refusalOfAny(claims[0] as Claim, address, rules) };

  // The sort is stable, so of two equal claims the earlier stays.
  const standingOf = (claim: Claim): Standing => ({
    claim,
    refusal: refusalOfAny(claim, address, rules),
    isOutside: isOutsideLink(claim, address, rules),
  });
  const ranked = claims.map(standingOf).sort(compare);
  const best = ranked[0] as Standing;
  if (best.refusal) return { claims: [best.claim], refusal: best.refusal };

  const byKind = new Map<string, Claim>();
  for (const { claim, refusal } of ranked) {
    if (refusal || byKind.size === MAX_CLAIMS) break;
    const start = claim.redirects?.chain[0];
    const kind = `${reachOf(claim, rules)} ${start === undefined ? '' : keepChains ? start : 'redirected'}`;
    if (!byKind.has(kind)) byKind.set(kind, claim);
  }
  return { claims: [...byKind.values()] };
}

/** Of admitted claims, the best for each scope: those under which a page's links are offered. */
export function leadersOf(claims: readonly Claim[], rules: Rules): readonly Claim[] {
  if (claims.length === 1) return claims;
  const scopes = claims.map((claim) => reachOf(claim, rules));
  return claims.filter((_, index) => scopes.indexOf(scopes[index] as string) === index);
}

export function sameClaims(a: readonly Claim[], b: readonly Claim[]): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

type Standing = Readonly<{ claim: Claim; refusal?: Refusal; isOutside: boolean }>;

function compare(a: Standing, b: Standing): number {
  return (
    distance(a) - distance(b) ||
    Number(a.isOutside) - Number(b.isOutside) ||
    Number(isForSitemap(a.claim)) - Number(isForSitemap(b.claim)) ||
    Number(isAsset(a.claim)) - Number(isAsset(b.claim)) ||
    // Nesting is what limits an asset's reach, as depth limits a page's.
    (a.claim.nesting ?? 0) - (b.claim.nesting ?? 0) ||
    a.claim.depth - b.claim.depth ||
    hopsOf(a.claim) - hopsOf(b.claim) ||
    Number(b.claim.named ?? false) - Number(a.claim.named ?? false)
  );
}

const distance = ({ refusal }: Standing): number => (refusal ? NEARNESS.indexOf(refusal.outcome) : -1);
