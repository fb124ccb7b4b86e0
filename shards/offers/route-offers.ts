// The offers of a rendered page's links to routes. They follow those of `link-offers.ts`, so a shell goes before its routes.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import { saysNofollow } from '../../src/content/links/link.js';
import { mayHaveRoute } from '../../src/web/url/route.js';
import { extended } from '../model/fingerprint.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import type { Rules } from '../policy/rules.js';
import type { Outgoing } from './offers.js';

export function* routeOffers(page: UrlRecord, stored: StoredLinks, source: Claim, rules: Rules): Generator<Outgoing> {
  if (!stored.routes || rules.settings.render === 'never') return;
  const resolve = rules.urls.routeResolverFor(page.url, stored.routes, stored.base, page.result?.charset);
  const offered = new Set<string>();
  for (const [href, kind, , rel] of stored.links) {
    const address = (kind === 'anchor' || kind === 'refresh') && mayHaveRoute(href) ? resolve(href) : undefined;
    if (!address?.shell) continue;
    const role = page.result?.nofollow || saysNofollow(rel) ? 'NOFOLLOW' : 'PAGE';
    const claim: Claim = { role, seed: source.seed, depth: source.depth + 1, via: page.url };
    const name = `route ${role} ${rules.scopeOf(claim)} ${address.key}`;
    const fingerprint = extended(rules.seen.root, name);
    if (offered.has(name) || rules.seen.has(fingerprint, claim.depth)) continue;
    offered.add(name);
    yield { address, offer: { url: address.url, claim }, fingerprint };
  }
}
