// Writes a page's answer and links into the table, as the rows that a check judges.
import { shown } from '../../../src/reasons/reason.js';
import type { Address } from '../../../src/web/url/address.js';
import type { UrlReader } from '../../../src/web/url/reader.js';
import { absoluteUrl } from '../../../src/web/url/resolve.js';
import type { Document } from '../../client/documents.js';
import { fragmentOf, neededPart } from './fragments.js';
import type { LinkTable } from './link-table.js';

const NOTHING = { status: null, causeCode: null, next: null, nextFragment: null };
const INVALID = { outcome: 'INVALID_URL', ...shown(['invalid-url']), ...NOTHING };

export class Recorder {
  constructor(
    private readonly table: LinkTable,
    private readonly urls: UrlReader,
    private readonly reroute?: (url: string) => string,
  ) {}

  /** `probed` is 1 for the answer to a probe. */
  noteAnswer({ page, address }: Document, probed = 0): void {
    const { outcome, status = null, reason = null, reasonCode = null, causeCode = reasonCode, redirectTo } = page;
    const next = redirectTo === undefined ? undefined : this.#rerouted(this.urls.parse(redirectTo));
    // A refresh is a navigation of its own, and takes no fragment along.
    const written = (status ?? 0) < 300 ? '' : page.redirectFragment;
    const nextFragment = written === undefined ? null : neededPart(written);
    const { key, url } = address;
    const answer = { outcome, status, reason, reasonCode, causeCode };
    this.table.add('known', { key, url, ...answer, next: next?.key ?? null, nextFragment, probed });
  }

  noteLinks({ page, base, links }: Document): void {
    const seen = new Set<string>();
    for (const { href, text, address: named } of links) {
      if (seen.has(href)) continue;
      seen.add(href);
      const address = this.#rerouted(named);
      const whole = address && !href.includes('#') ? '' : absoluteUrl(href, page.url, base, page.charset);
      // It has another scheme, such as mailto:.
      if (!address && whole !== undefined) continue;
      const { key, url } = address ?? { key: href, url: href };
      if (!address) this.table.add('known', { key, url, ...INVALID });
      const link = { key, url, fragment: fragmentOf(whole ?? ''), source: page.url, text };
      this.table.add('targets', link);
      this.table.add('links', link);
    }
  }

  #rerouted(address: Address | undefined): Address | undefined {
    return address && this.reroute ? this.urls.parse(this.reroute(address.url)) : address;
  }
}
