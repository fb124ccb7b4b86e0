// What a claim on an answered URL means for the chain of redirects that the URL is in.
import type { Claim, LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import type { UrlRecord } from '../model/record.js';
import type { Rules } from '../policy/rules.js';
import { doubtOffer } from './doubt.js';

const TEMPORARY = new Set<number | undefined>([302, 303, 307]);

/** A redirect's target stands in for its source: the same depth and role, and one more hop. */
export function hopOffers(record: UrlRecord, claim: Claim, rules: Rules): LinkOffer[] {
  const { url, result } = record;
  const target = result?.redirectTo === undefined ? undefined : rules.urls.parse(result.redirectTo);
  if (!target) {
    const doubt = doubtOffer(record, claim);
    return doubt ? [doubt] : [];
  }
  const redirects = {
    chain: [...(claim.redirects?.chain ?? []), url],
    setCookie: Boolean(claim.redirects?.setCookie || result?.setCookie),
    inferred: result?.inferred,
  };
  // Nofollow spoke of the link, and that has been followed.
  const role = claim.role === 'NOFOLLOW' ? 'PAGE' : claim.role;
  return seedsAfter(record, claim, target, rules).map((seed) => ({
    url: target.url,
    claim: { ...claim, role, seed, via: url, redirects },
  }));
}

/** A seed that redirects out of its scope takes the scope along. The scope that was typed stays too. */
function seedsAfter({ url, result }: UrlRecord, claim: Claim, target: Address, rules: Rules): string[] {
  if (claim.depth > 0) return [claim.seed];
  const { scope } = rules.settings;
  if (inScope(scope, rules.addressOf(claim.seed), target)) return [claim.seed];
  if (scope === 'page') return [target.url];
  const typed = rules.addressOf(claim.redirects?.chain[0] ?? url);
  // A detour to /login.html or the home page is no reason to crawl all of the host in place of one folder.
  if (TEMPORARY.has(result?.status) && inScope(scope, target, typed)) return [typed.url];
  return rules.addressOf(claim.seed).key === typed.key ? [target.url, claim.seed] : [target.url];
}
