// Under --outside-links, a link that leaves the scope is asked for, only to learn whether it works.
//
// Invariant: such a URL is no page of the crawl. Its body is not kept, it counts against no limit on pages, and nothing
// but a redirect is followed from it. The claim is an ordinary one, so the URL becomes a page if the scope grows.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import { isAsset, type Rules } from './rules.js';

/** It leads to a page that neither this claim's scope nor a policy takes in. */
export function isOutsideScope(claim: Claim, address: Address, rules: Rules): boolean {
  if (isAsset(claim) || inScope(rules.settings.scope, rules.addressOf(claim.seed), address)) return false;
  return rules.policyFor(address.host) === undefined && rules.patternFor(address) === undefined;
}

export function isOutsideLink(claim: Claim, address: Address, rules: Rules): boolean {
  if (!rules.settings.outsideLinks || claim.depth === 0 || claim.fromSitemap) return false;
  return (claim.role === 'PAGE' || claim.role === 'NOFOLLOW') && isOutsideScope(claim, address, rules);
}

export const isOnlyChecked = (claims: readonly Claim[], address: Address, rules: Rules): boolean =>
  rules.settings.outsideLinks && claims.every((claim) => isOutsideLink(claim, address, rules));
