// Reads a response while it arrives: its type from the first bytes, then, for a text, its charset and its links.
import { headerValue, headerValues } from '../fetch/headers.js';
import { ShellSniffer } from '../html/shell-sniffer.js';
import type { BodySink, RawHeaders, ResponseHead } from '../ports/fetcher.js';
import type { Listing } from '../sitemap/listing.js';
import { SitemapReader } from '../sitemap/reader.js';
import { absoluteUrl, locationHref } from '../url/resolve.js';
import { contentTypeOf } from './content-type.js';
import type { Family } from './family.js';
import { mayBeListing, scannedOf } from './listed-links.js';
import { parseRefresh } from './refresh.js';
import type { Refresh, Scanned } from './scanned.js';
import { SIGNATURE_BYTES, signatureOf } from './signatures.js';
import { isText, SNIFF_BYTES, sniffType } from './sniff.js';
import { TextReader } from './text-reader.js';
import { familyOf } from './type-family.js';

export type Reading = Scanned &
  Readonly<{
    /** The MIME type's essence. Absent where there was neither a Content-Type nor a body. */
    type?: string;
    family: Family;
    /** The encoding's name in lower case, for a text that was read. */
    charset?: string;
    unwanted: boolean;
    /** HTML with a script and little text. */
    mayBeShell?: boolean;
    /** Set for a sitemap or a feed, whose entries are the links. */
    listing?: Pick<Listing, 'format' | 'isCut'>;
  }>;

type Verdict = Pick<Reading, 'type' | 'family' | 'unwanted'>;

const NOTHING: Scanned = { links: [], linksDropped: 0, metaRobots: [] };

export class BodyReader implements BodySink {
  #headers: RawHeaders = [];
  #succeeded = false;
  /** The first bytes, until there are enough to tell the type. */
  #start: Buffer = Buffer.alloc(0);
  #verdict: Verdict | undefined;
  #text: TextReader | undefined;
  #shell: ShellSniffer | undefined;
  #sitemap: SitemapReader | undefined;
  #reading: Reading | undefined;

  constructor(
    private readonly url: string,
    private readonly wants: (family: Family) => boolean,
  ) {}

  head({ status, headers }: ResponseHead): void {
    this.#headers = headers;
    this.#succeeded = status >= 200 && status < 300;
  }

  write(decoded: Buffer): boolean {
    if (this.#verdict) {
      this.#text?.write(decoded);
      this.#shell?.write(decoded);
      this.#sitemap?.write(decoded);
      return !this.#verdict.unwanted;
    }
    const start = this.#start.length === 0 ? decoded : Buffer.concat([this.#start, decoded]);
    this.#start = start;
    const enough = start.length >= SNIFF_BYTES || (start.length >= SIGNATURE_BYTES && signatureOf(start));
    return !(enough && this.#judge().unwanted);
  }

  borrow(body: Buffer): boolean {
    const isWanted = this.write(body);
    this.end();
    return isWanted;
  }

  /** To be called however much of the response came. */
  end(): Reading {
    this.#reading ??= this.#finish();
    return this.#reading;
  }

  #finish(): Reading {
    const { type, family, unwanted } = this.#verdict ?? this.#judge();
    const text = this.#text?.end();
    const listing = this.#sitemap?.end();
    const scanned = listing ? scannedOf(listing) : (text?.scanned ?? NOTHING);
    // An error page's links are the site's menu, resolved against a URL that does not exist.
    const { links, linksDropped, metaRobots, base } = this.#succeeded ? scanned : NOTHING;
    const refresh = this.#succeeded ? (this.#headerRefresh(base) ?? scanned.refresh) : undefined;
    const { title } = scanned;
    // Spelled out: V8 builds a spread slowly, and its readers would meet many shapes.
    return {
      links,
      linksDropped,
      metaRobots,
      base,
      title,
      refresh,
      type,
      family,
      unwanted,
      charset: text?.charset,
      listing,
      mayBeShell: this.#shell?.mayBeShell,
    };
  }

  #judge(): Verdict {
    const declared = contentTypeOf(headerValues(this.#headers, 'content-type'));
    const noSniff = /^\s*nosniff\s*(?:,|$)/i.test(headerValue(this.#headers, 'x-content-type-options') ?? '');
    const type = sniffType({ url: this.url, declared, noSniff, bytes: this.#start });
    const family = type === undefined ? 'other' : familyOf(type);
    const unwanted = this.#succeeded && type !== undefined && !this.wants(family);
    if (type !== undefined && isText(family) && !unwanted) {
      this.#text = new TextReader(type, family, declared?.label);
      this.#text.write(this.#start);
      if (family === 'html' && this.#succeeded) this.#shell = new ShellSniffer();
      this.#shell?.write(this.#start);
    }
    if (this.#succeeded && !unwanted && mayBeListing(family, this.#start)) {
      this.#sitemap = new SitemapReader();
      this.#sitemap.write(this.#start);
    }
    this.#verdict = { type, family, unwanted };
    return this.#verdict;
  }

  #headerRefresh(base: string | undefined): Refresh | undefined {
    const value = headerValue(this.#headers, 'refresh');
    const refresh = value === undefined ? undefined : parseRefresh(locationHref(value));
    if (refresh?.href === undefined || base === undefined) return refresh;
    // The caller resolves every href against the page's `<base>`, which does not apply to a header.
    return { ...refresh, href: absoluteUrl(refresh.href, this.url, undefined, undefined) ?? refresh.href };
  }
}
