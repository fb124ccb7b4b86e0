// A plan, made ready for use. A new plan gets new rules, and with them empty caches.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Plan } from '../../src/rpc/membership.js';
import { BlockList } from '../../src/settings/block-list.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import type { Settings } from '../../src/settings/settings.js';
import { compilePattern, isUrlPattern, UrlFilter } from '../../src/web/scope/patterns.js';
import { type Scope, scopeName } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { ContentFilter } from './content-filter.js';
import { JsonFollower } from './json-follower.js';
import type { LoadedPlugin } from './plugin.js';
import { SeenCache } from './seen-cache.js';

type PatternPolicy = Readonly<{ pattern: string; policy: string; matches: (address: Address) => boolean }>;

export class Rules {
  readonly settings: Settings;
  readonly urls: UrlReader;
  readonly filter: UrlFilter;
  readonly seen: SeenCache;
  readonly lostDisks: ReadonlySet<string>;
  readonly contentFilter?: ContentFilter;
  readonly jsonFollower?: JsonFollower;
  readonly hasReadPatterns: boolean;
  readonly #policies: ReadonlyMap<string, string>;
  readonly #patterns: readonly PatternPolicy[];
  readonly #blockList?: BlockList;

  constructor(
    readonly plan: Plan,
    readonly plugin?: LoadedPlugin,
    salt = '',
  ) {
    this.seen = new SeenCache(salt);
    this.settings = resolveSettings(plan.given);
    this.urls = new UrlReader(this.settings);
    this.filter = new UrlFilter(this.settings.include, this.settings.exclude);
    this.lostDisks = new Set(plan.lostDisks);
    const { blockList, filter, followJson } = this.settings;
    this.#blockList = blockList === undefined ? undefined : new BlockList(blockList);
    this.contentFilter = filter === undefined ? undefined : new ContentFilter(filter);
    this.jsonFollower = followJson.length === 0 ? undefined : new JsonFollower(followJson);
    const forHosts = plan.policies.filter(({ host }) => !isUrlPattern(host));
    this.#policies = new Map(forHosts.map(({ host, policy }) => [host, policy]));
    this.#patterns = plan.policies
      .filter(({ host }) => isUrlPattern(host))
      .map(({ host, policy }) => ({ pattern: host, policy, matches: compilePattern(host) }));
    this.hasReadPatterns = this.#patterns.some(({ policy }) => policy === 'read');
  }

  /** For a URL that has been parsed before, such as a record's. */
  addressOf(url: string): Address {
    const address = this.urls.parseStored(url);
    if (!address) throw new Error(`The stored URL ${url} cannot be parsed`);
    return address;
  }

  /** Claims with the same name here reach the same URLs. An asset is wanted wherever it is, by default. */
  scopeOf(claim: Claim): string {
    if (isAsset(claim)) {
      return this.settings.outsideAssets ? '' : `assets:${scopeName(this.assetScope, this.addressOf(claim.seed))}`;
    }
    const { scope, followNofollow } = this.settings;
    // --follow-nofollow holds on the seed's own host, so then two seeds of one site no longer reach the same URLs.
    const dependsOnHost = followNofollow && (scope === 'site' || scope === 'web');
    return scopeName(dependsOnHost ? 'host' : scope, this.addressOf(claim.seed));
  }

  /** Where assets come from under --no-outside-assets. A folder's pages embed files from all over their host. */
  get assetScope(): Scope {
    const { scope } = this.settings;
    return scope === 'page' || scope === 'prefix' ? 'host' : scope;
  }

  /** The most specific policy that names the host. Any wins over the block list. */
  policyFor(host: string): string | undefined {
    return this.namedPolicyFor(host) ?? (this.#blockList?.has(host) ? 'block' : undefined);
  }

  /** Of the patterns that match, the one that was given last. */
  patternFor(address: Address): PatternPolicy | undefined {
    return this.#patterns.length === 0 ? undefined : this.#patterns.findLast(({ matches }) => matches(address));
  }

  namedPolicyFor(written: string): string | undefined {
    if (this.#policies.size === 0) return undefined;
    const host = written.endsWith('.') ? written.slice(0, -1) : written;
    let policy = this.#policies.get(written) ?? this.#policies.get(host);
    for (let name = host; policy === undefined; name = name.slice(name.indexOf('.') + 1)) {
      policy = this.#policies.get(`*.${name}`);
      if (!name.includes('.')) break;
    }
    return policy;
  }
}

export const isAsset = (claim: Pick<Claim, 'role'>): boolean => claim.role === 'CODE' || claim.role === 'MEDIA';
export const hopsOf = (claim: Claim): number => claim.redirects?.chain.length ?? 0;
