// The offers that a page's links make. Most of them are stopped by the seen cache, which knows a link in two ways: by
// its href, before it is parsed, and by the duplicate key that it leads to.
import type { Claim, Claim_Role } from '../../proto/generated/shoal/v1/shard.js';
import { isNamed, type LinkKind, saysNofollow } from '../../src/content/links/link.js';
import { LinkBase, mayRemember, withoutFragment } from '../../src/web/url/link-base.js';
import { extended, type Fingerprint } from '../model/fingerprint.js';
import { targetsOf } from '../model/found-links.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import { isOutsideScope } from '../policy/outside-links.js';
import { isAsset, type Rules } from '../policy/rules.js';
import type { Outgoing } from './offers.js';

export const ROLES: Readonly<Record<LinkKind, Claim_Role>> = {
  anchor: 'PAGE',
  frame: 'PAGE',
  canonical: 'PAGE',
  alternate: 'PAGE',
  link: 'PAGE',
  refresh: 'PAGE',
  sitemap: 'SITEMAP',
  listed: 'PAGE',
  entry: 'PAGE',
  stylesheet: 'CODE',
  script: 'CODE',
  image: 'MEDIA',
  font: 'MEDIA',
  media: 'MEDIA',
};

// More than one step's worth: the seen cache has the earlier ones, and an offer that is made twice does no harm.
const MAX_REMEMBERED = 2048;

export function* linkOffers(page: UrlRecord, stored: StoredLinks, source: Claim, rules: Rules): Generator<Outgoing> {
  const base = new LinkBase(page.url, stored.base, page.result?.charset);
  const nesting = isAsset(source) ? (source.nesting ?? 0) + 1 : undefined;
  const isNofollow = page.result?.nofollow === true;
  const groups: Group[] = [];

  for (const { hrefs, kind, rel } of targetsOf(stored)) {
    let role = kind === 'anchor' ? 'PAGE' : ROLES[kind];
    if (role === 'PAGE' && (isNofollow || saysNofollow(rel))) role = 'NOFOLLOW';
    const named = isNamed(kind, rel) || undefined;
    let group = groups.find(({ claim }) => claim.role === role && claim.named === named);
    if (!group) {
      const claim = { role, seed: source.seed, depth: source.depth + 1, via: page.url, nesting };
      group = new Group(named ? { ...claim, named } : claim, base, rules);
      groups.push(group);
    }
    for (const href of hrefs) {
      const offer = group.offerFor(withoutFragment(href));
      if (offer) yield offer;
    }
  }
}

/** A page's links of one role, named or not. They share a claim. */
class Group {
  /** Claims that start from the same fingerprint differ only in depth, and in the page that made them. */
  readonly #inScope: Fingerprint;
  /** A claim that its scope refuses is as good as any other scope's that is refused. */
  readonly #outOfScope: Fingerprint;
  readonly #inContext: (Fingerprint | undefined)[] = [];
  /** The hrefs and keys of this page that the seen cache did not have. */
  readonly #hrefs = new Set<string>();
  readonly #keys = new Set<string>();

  constructor(
    readonly claim: Claim,
    private readonly base: LinkBase,
    private readonly rules: Rules,
  ) {
    const kind = `${claim.nesting ?? 0}${claim.named ? ' named' : ''}`;
    this.#outOfScope = extended(extended(rules.seen.root, claim.role), kind);
    this.#inScope = extended(this.#outOfScope, rules.scopeOf(claim));
  }

  offerFor(href: string): Outgoing | undefined {
    const { claim, base, rules } = this;
    const asWritten = this.#fingerprintOf(href);
    if ((asWritten && rules.seen.has(asWritten, claim.depth)) || this.#hrefs.has(href)) return undefined;
    this.#hrefs.add(href);

    const address = rules.urls.linkFrom(base, href);
    if (address) {
      const isRefused = !rules.settings.outsideLinks && isOutsideScope(claim, address, rules);
      const start = isRefused ? this.#outOfScope : this.#inScope;
      const fingerprint = extended(start, address.key);
      if (!rules.seen.has(fingerprint, claim.depth)) {
        if (this.#keys.has(address.key)) return undefined;
        if (this.#keys.size === MAX_REMEMBERED) this.#keys.clear();
        this.#keys.add(address.key);
        return { address, offer: { url: address.url, claim }, fingerprint };
      }
    }
    if (asWritten && mayRemember(href)) rules.seen.add(asWritten, claim.depth);
    return undefined;
  }

  #fingerprintOf(href: string): Fingerprint | undefined {
    const context = this.base.contextOf(href);
    if (context === undefined) return undefined;
    this.#inContext[context] ??= extended(this.#inScope, this.base.contexts[context] as string);
    return extended(this.#inContext[context], href);
  }
}
