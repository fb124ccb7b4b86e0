// Reads a response while it arrives: its type from the first bytes, then, for a text, its charset and its links.
import type { BodySink, RawHeaders, ResponseHead } from '../../ports/fetcher.js';
import { contentTypeOf } from '../../web/http/content-type.js';
import type { Family } from '../../web/http/family.js';
import { headerValue, headerValues } from '../../web/http/headers.js';
import { parseRefresh, type Refresh } from '../../web/http/refresh.js';
import type { Listing } from '../../web/sitemap/listing.js';
import { isGzip, SitemapReader } from '../../web/sitemap/reader.js';
import { absoluteUrl, locationHref } from '../../web/url/resolve.js';
import { ShellSniffer } from '../html/shell-sniffer.js';
import { countOf } from '../links/link.js';
import type { Scanned } from '../links/scanned.js';
import { mayBeListing, scannedOf } from './listed-links.js';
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

type Sniffed = Pick<Reading, 'type' | 'family' | 'unwanted'>;

const NOTHING: Scanned = { links: [], linksDropped: 0, metaRobots: [] };

// Links take several times the memory of their markup, and all open bodies may be at this point at once.
const MAX_EAGER_BYTES = 64 * 1024;
// A body that has all come is stored next, so its links do not pile up, and to put it off would take a copy.
const MAX_EAGER_WHOLE_BYTES = 256 * 1024;
// Most larger pages are large for their scripts and styles. With so few links, they need no copy either.
const MAX_EAGER_LINKS = 4096;
const SLICE_BYTES = 64 * 1024;
// gzip packs at most a thousand to one.
const PACKED_SLICE_BYTES = 2048;

export class BodyReader implements BodySink {
  #headers: RawHeaders = [];
  #succeeded = false;
  /** The first bytes, until there are enough to tell the type. */
  #start: Buffer = Buffer.alloc(0);
  #verdict: Sniffed | undefined;
  #text: TextReader | undefined;
  #shell: ShellSniffer | undefined;
  #sitemap: SitemapReader | undefined;
  #reading: Reading | undefined;
  #eagerBytes: number;
  readonly #unread: Buffer[] = [];

  /** With `large` set to `later`, only a body's start is read as it arrives. The rest waits for `readSlice` or `end`. */
  constructor(
    private readonly url: string,
    private readonly wants: (family: Family) => boolean,
    large: 'now' | 'later' = 'now',
  ) {
    this.#eagerBytes = large === 'now' ? Infinity : MAX_EAGER_BYTES;
  }

  get hasUnread(): boolean {
    return this.#unread.length > 0;
  }

  head({ status, headers }: ResponseHead): void {
    this.#headers = headers;
    this.#succeeded = status >= 200 && status < 300;
  }

  write(decoded: Buffer): boolean {
    if (this.#verdict) {
      this.#take(decoded);
      return !this.#verdict.unwanted;
    }
    const start = this.#start.length === 0 ? decoded : Buffer.concat([this.#start, decoded]);
    this.#start = start;
    const enough = start.length >= SNIFF_BYTES || (start.length >= SIGNATURE_BYTES && signatureOf(start));
    return !(enough && this.#begin().unwanted);
  }

  borrow(body: Buffer): boolean {
    if (isGzip(body)) return this.write(Buffer.from(body));
    if (body.length > Math.max(this.#eagerBytes, MAX_EAGER_WHOLE_BYTES)) {
      this.#reading = this.#readIfLight(body);
      return this.#reading !== undefined || this.write(Buffer.from(body));
    }
    this.#eagerBytes = Infinity;
    const isWanted = this.write(body);
    this.end();
    return isWanted;
  }

  /** Reads a large body on trial. Gives nothing for one that is no page, or has many links. */
  #readIfLight(body: Buffer): Reading | undefined {
    const trial = new BodyReader(this.url, this.wants);
    trial.#headers = this.#headers;
    trial.#succeeded = this.#succeeded;
    trial.#start = body;
    const { family, unwanted } = trial.#judge();
    if (family !== 'html' || unwanted || trial.#sitemap) return undefined;
    trial.#take(body);
    const reading = trial.end();
    return countOf(reading.links) <= MAX_EAGER_LINKS ? reading : undefined;
  }

  /** Reads a little of what has been put off. Gives false once there is no more. */
  readSlice(): boolean {
    const chunk = this.#unread.shift();
    if (!chunk) return false;
    const bytes = this.#isPacked ? PACKED_SLICE_BYTES : SLICE_BYTES;
    if (chunk.length > bytes) this.#unread.unshift(chunk.subarray(bytes));
    this.#read(chunk.subarray(0, bytes));
    return this.hasUnread;
  }

  get #isPacked(): boolean {
    return this.#sitemap !== undefined && isGzip(this.#start);
  }

  #take(chunk: Buffer): void {
    if (!this.#text && !this.#sitemap) return;
    if (chunk.length <= this.#eagerBytes) {
      this.#eagerBytes -= chunk.length;
      this.#read(chunk);
    } else {
      this.#eagerBytes = 0;
      if (chunk.length > 0) this.#unread.push(chunk);
    }
  }

  #read(chunk: Buffer): void {
    this.#text?.write(chunk);
    this.#shell?.write(chunk);
    // A download that has proved to be no sitemap has nothing more to give.
    if (this.#sitemap?.write(chunk) === false && !this.#text) this.#unread.length = 0;
  }

  /** To be called however much of the response came. */
  end(): Reading {
    this.#reading ??= this.#finish();
    return this.#reading;
  }

  #finish(): Reading {
    const { type, family, unwanted } = this.#verdict ?? this.#begin();
    while (this.readSlice());
    const text = this.#text?.end();
    const listed = this.#sitemap?.end();
    // A page with links of its own is a page, even if its text begins with a URL.
    const listing = listed?.format === 'text' && text?.scanned?.links.length ? undefined : listed;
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

  #begin(): Sniffed {
    const verdict = this.#judge();
    this.#take(this.#start);
    return verdict;
  }

  /** Tells the type from the first bytes, and makes the readers for it. */
  #judge(): Sniffed {
    const declared = contentTypeOf(headerValues(this.#headers, 'content-type'));
    const noSniff = /^\s*nosniff\s*(?:,|$)/i.test(headerValue(this.#headers, 'x-content-type-options') ?? '');
    const type = sniffType({ url: this.url, declared, noSniff, bytes: this.#start });
    const family = type === undefined ? 'other' : familyOf(type);
    const unwanted = this.#succeeded && type !== undefined && !this.wants(family);
    if (type !== undefined && isText(family) && !unwanted) {
      this.#text = new TextReader(type, family, declared?.label);
      if (family === 'html' && this.#succeeded) this.#shell = new ShellSniffer();
    }
    if (this.#succeeded && !unwanted && mayBeListing(family, this.#start)) this.#sitemap = new SitemapReader();
    // A few packed bytes can hold a whole sitemap.
    if (this.#isPacked && this.#eagerBytes < Infinity) this.#eagerBytes = 0;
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
