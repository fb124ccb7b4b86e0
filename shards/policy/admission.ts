// Whether a claim is enough to have its URL fetched. It depends on the claim, the URL and the plan, and on nothing
// that has happened in the crawl.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Reason } from '../../src/reasons/reason.js';
import { NO_LIMIT } from '../../src/settings/table.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import type { Refusal } from '../model/record.js';
import { harmOf } from './logout.js';
import { isOutsideLink } from './outside-links.js';
import { hopsOf, isAsset, type Rules } from './rules.js';
import { shapeRefusal } from './traps.js';

// A stylesheet can import a new one for ever, and --max-depth does not apply to assets.
const MAX_ASSET_NESTING = 8;

export function refusalOf(claim: Claim, address: Address, rules: Rules): Refusal | undefined {
  if (claim.role === 'IMPORTED') return outOfScope(['imported']);
  const { maxRedirects } = rules.settings;
  const hostPolicy = rules.policyFor(address.host);
  if (hostPolicy === 'block') {
    return {
      outcome: 'BLOCKED',
      reason: [rules.namedPolicyFor(address.host) ? 'blocked-host' : 'block-list', address.host],
    };
  }
  const matched = rules.patternFor(address);
  if (matched?.policy === 'block') return { outcome: 'BLOCKED', reason: ['blocked-pattern', matched.pattern] };
  const policy = matched?.policy ?? hostPolicy;
  const pattern = rules.filter.excludedBy(address);
  if (pattern !== undefined) return outOfScope(['excluded', pattern]);
  if (address.shell && claim.depth === 0 && rules.settings.render === 'never') return outOfScope(['seed-route']);
  const refusal = isAsset(claim)
    ? assetRefusal(claim, address, rules)
    : pageRefusal(claim, address, rules, policy !== undefined);
  const harm = refusal ? undefined : harmOf(claim, address, rules);
  if (harm) return outOfScope(harm);
  if (refusal || hopsOf(claim) <= maxRedirects) return refusal ?? shapeRefusal(claim, address, rules.settings);
  return { outcome: 'OVER_LIMIT', reason: ['max-redirects', maxRedirects] };
}

function assetRefusal(claim: Claim, address: Address, rules: Rules): Refusal | undefined {
  const { assets, outsideAssets, trapBudget } = rules.settings;
  if (assets === 'none' || (assets === 'code' && claim.role === 'MEDIA')) {
    return outOfScope(['unwanted-asset', assets, claim.role === 'MEDIA' ? 'all' : 'code']);
  }
  if (!outsideAssets && !inScope(rules.assetScope, rules.addressOf(claim.seed), address)) {
    return outOfScope(['outside-asset']);
  }
  if ((claim.nesting ?? 0) <= MAX_ASSET_NESTING || trapBudget === NO_LIMIT) return undefined;
  return { outcome: 'TRAP', reason: ['nested-stylesheets', MAX_ASSET_NESTING] };
}

function pageRefusal(claim: Claim, address: Address, rules: Rules, hasPolicy: boolean): Refusal | undefined {
  const { scope, followNofollow, maxDepth } = rules.settings;
  if (isOutsideLink(claim, address, rules)) return rules.plugin?.refusalOf(address.url);
  const seed = rules.addressOf(claim.seed);
  // Where a seed's redirects lead is fetched for the sake of its links.
  const standsForSeed = claim.depth === 0 && claim.redirects !== undefined;
  if (!hasPolicy && !standsForSeed && !inScope(scope, seed, address)) return outOfScope(['scope', scope, seed.url]);
  // A seed is where the crawl starts, even if only what lies beyond it is wanted.
  if (claim.depth > 0 && !rules.filter.included(address)) return outOfScope(['not-included']);
  if (claim.role === 'NOFOLLOW' && !(followNofollow && inScope('host', seed, address))) {
    return { outcome: 'NOFOLLOW', reason: ['nofollow'] };
  }
  if (maxDepth === undefined || claim.depth <= maxDepth)
    return claim.depth > 0 ? rules.plugin?.refusalOf(address.url) : undefined;
  return { outcome: 'OVER_LIMIT', reason: ['max-depth', maxDepth] };
}

const outOfScope = (reason: Reason): Refusal => ({ outcome: 'OUT_OF_SCOPE', reason });
