// Gets what one page asks for, from the shard that owns each URL, and follows its redirects.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import type { Life } from '../../src/base/life.js';
import type { Resource, Wish } from '../../src/ports/renderer.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import { absoluteUrl, locationHref } from '../../src/web/url/resolve.js';
import { leadingClaim, type UrlRecord } from '../model/record.js';
import type { Rules } from '../policy/rules.js';
import type { AskHost } from '../visit/side-request.js';

const AWAY_RETRY_MS = 1000;
// All that one page loads passes through memory. Past this, its requests fail.
const MAX_PAGE_BYTES = 64 * 1024 * 1024;

export type LoaderParts = Readonly<{ life: Life; askHost: AskHost; rules(): Rules; mayFetch(range: number): boolean }>;

export class PageLoader {
  /** A request failed because this shard may not fetch at present. */
  wasCutOff = false;
  #hasEnded = false;
  #bytes = 0;

  constructor(
    private readonly parts: LoaderParts,
    private readonly page: UrlRecord,
  ) {}

  end(): void {
    this.#hasEnded = true;
  }

  async load({ url, accept, isCode }: Wish): Promise<Resource | undefined> {
    const rules = this.parts.rules();
    const { seed, depth } = leadingClaim(this.page);
    const claim = isCode ? ({ role: 'CODE', seed, depth: depth + 1, via: this.page.url } as const) : undefined;
    let next: string | undefined = url;
    for (let hops = 0; next !== undefined && hops <= rules.settings.maxRedirects; hops++) {
      const address = rules.urls.parse(next);
      if (!address || !this.#mayAskFor(address, seed)) return undefined;
      const reply = await this.#ask(address, { accept, claim, headers: [] });
      this.#bytes += reply?.body.length ?? 0;
      if (reply?.status === undefined || this.#bytes > MAX_PAGE_BYTES) return undefined;
      const { status, headers, body, location } = reply;
      if (location === undefined) return { url: address.url, status, headers, body };
      next = absoluteUrl(locationHref(location), address.url, undefined, undefined);
    }
    return undefined;
  }

  #mayAskFor(address: Address, seed: string): boolean {
    const rules = this.parts.rules();
    if (this.#bytes > MAX_PAGE_BYTES) return false;
    if (rules.policyFor(address.host) === 'block' || rules.patternFor(address)?.policy === 'block') return false;
    if (rules.filter.excludedBy(address) !== undefined) return false;
    return rules.settings.outsideAssets || inScope(rules.assetScope, rules.addressOf(seed), address);
  }

  async #ask(address: Address, wish: ResourceWish): Promise<ErrandReply | undefined> {
    const { range } = this.parts.rules().addressOf(this.page.url);
    while (!this.#hasEnded) {
      const reply = await this.parts.askHost(address, wish);
      if (reply) return reply;
      this.wasCutOff ||= !this.parts.mayFetch(range);
      if (this.wasCutOff) break;
      await this.parts.life.sleep(AWAY_RETRY_MS);
    }
    return undefined;
  }
}
