// Gets what one page asks for, from the shard that owns each URL, and follows its redirects.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import type { Life } from '../../src/base/life.js';
import { Refusals } from '../../src/net/render/refusals.js';
import type { Resource, Wish } from '../../src/ports/renderer.js';
import type { Reason } from '../../src/reasons/reason.js';
import { compilePattern } from '../../src/web/scope/patterns.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import { absoluteUrl, locationHref } from '../../src/web/url/resolve.js';
import { withoutRoute } from '../../src/web/url/route.js';
import { leadingClaim, type UrlRecord } from '../model/record.js';
import { harmOf } from '../policy/logout.js';
import type { Rules } from '../policy/rules.js';
import type { AskHost } from '../visit/side-request.js';
import { afterRedirect, type Sent, sentTo } from './sent.js';

const AWAY_RETRY_MS = 1000;
// All that one page loads passes through memory. Past this, its requests fail.
const MAX_PAGE_BYTES = 64 * 1024 * 1024;

export type LoaderParts = Readonly<{ life: Life; askHost: AskHost; rules(): Rules; mayFetch(range: number): boolean }>;

export class PageLoader {
  /** A request failed because this shard may not fetch at present. */
  wasCutOff = false;
  #hasEnded = false;
  #bytes = 0;
  readonly #refused = new Refusals();
  readonly #refusedPosts = new Refusals();
  #postPattern?: string;

  constructor(
    private readonly parts: LoaderParts,
    private readonly page: UrlRecord,
  ) {}

  /** What the page asked for in vain. */
  get notes(): Reason[] {
    const notes: Reason[] = [];
    const [posts, others] = [this.#refusedPosts.listed, this.#refused.listed];
    if (posts) notes.push(['post-refused', ...posts, this.#postPattern as string]);
    if (others) notes.push(['request-refused', ...others]);
    if (this.#bytes > MAX_PAGE_BYTES) notes.push(['render-limit', '64 MiB of answers for one page']);
    return notes;
  }

  end(): void {
    this.#hasEnded = true;
  }

  async load({ url, accept, isCode, headers = [], body }: Wish): Promise<Resource | undefined> {
    const rules = this.parts.rules();
    const { seed, depth } = leadingClaim(this.page);
    const claim = isCode ? ({ role: 'CODE', seed, depth: depth + 1, via: this.page.url } as const) : undefined;
    let address = rules.urls.parse(url);
    let sent: Sent = { headers: [...headers], body };
    for (let hops = 0; address && hops <= rules.settings.maxRedirects && this.#bytes <= MAX_PAGE_BYTES; hops++) {
      const refusal = this.#refusalOf(address, seed);
      if (refusal) return void this.#refused.add(`${bare(address)} (${refusal})`);
      if (sent.body && !this.#mayPost(address)) return undefined;
      sent = sentTo(address, rules.addressOf(this.page.url), sent);
      const reply = await this.#ask(address, { accept, claim, ...sent, archivesBody: true });
      this.#bytes += reply?.body.length ?? 0;
      if (reply?.failure) this.#refused.add(`${bare(address)} (${reply.failure.code})`);
      if (reply?.status === undefined || this.#bytes > MAX_PAGE_BYTES) return undefined;
      const { status, location } = reply;
      if (location === undefined) return { url: address.url, status, headers: reply.headers, body: reply.body };
      const next = rules.urls.parse(absoluteUrl(locationHref(location), address.url, undefined, undefined) ?? '');
      sent = afterRedirect(sent, status, next?.origin === address.origin);
      address = next;
    }
    return undefined;
  }

  #mayPost(address: Address): boolean {
    if (this.parts.rules().settings.allowPost.some((pattern) => compilePattern(pattern)(address))) return true;
    this.#refusedPosts.add(bare(address));
    // The reason shows it between quotes, for a shell.
    this.#postPattern ??= bare(address).slice(0, 200).replaceAll("'", '%27');
    return false;
  }

  #refusalOf(address: Address, seed: string): string | undefined {
    const rules = this.parts.rules();
    if (rules.policyFor(address.host) === 'block' || rules.patternFor(address)?.policy === 'block') return 'BLOCKED';
    if (rules.filter.excludedBy(address) !== undefined) return '--exclude';
    // The page's own address has been judged, and may be a seed.
    const isOwn = address.url === withoutRoute(this.page.url);
    const harm = isOwn ? undefined : harmOf({ role: 'PAGE', seed, depth: 1 }, address, rules);
    if (harm?.[0] === 'logout-link') return 'it may log out or delete; --follow-logout sends it';
    const isWanted = rules.settings.outsideAssets || inScope(rules.assetScope, rules.addressOf(seed), address);
    return isWanted ? undefined : '--no-outside-assets';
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

/** A query often differs from request to request, and may hold a token. */
const bare = ({ url }: Address): string => url.split('?', 1)[0] as string;
