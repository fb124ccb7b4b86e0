// The sitemap protocol's own limits: 50,000 URLs, and 50 MiB once unpacked.
const MAX_ENTRIES = 50_000;
export const MAX_SITEMAP_BYTES = 50 * 1024 * 1024;
/** As for a link in a page. A longer value is dropped. */
export const MAX_VALUE_LENGTH = 16_384;

export type Format = 'urlset' | 'sitemapindex' | 'text' | 'rss' | 'atom';

/** A translation of an entry, from its `xhtml:link`. */
export type Alternate = Readonly<{ href: string; lang: string }>;

/** `href` is as written, and not yet resolved. `alternates` is set only for a reader that asks for them. */
type Entry = Readonly<{ href: string; lastmodMs?: number; alternates?: readonly Alternate[] }>;

/** What a sitemap or a feed lists, in document order. `isCut` says that it unpacks to more than was read. */
export type Listing = Readonly<{ format: Format; entries: readonly Entry[]; dropped: number; isCut?: boolean }>;

/** Takes a text that is split anywhere. */
export interface ListParser {
  /** False once the text is known to be no sitemap or feed. */
  write(text: string): boolean;
  end(): Listing | undefined;
}

export class EntryList {
  readonly #entries: Entry[] = [];
  #dropped = 0;

  add(href: string, lastmodMs?: number, alternates?: readonly Alternate[]): void {
    if (this.#entries.length === MAX_ENTRIES) this.#dropped++;
    // A copy, since a slice would keep its whole chunk in memory.
    else this.#entries.push({ href: Buffer.from(href).toString(), lastmodMs, ...(alternates && { alternates }) });
  }

  as(format: Format): Listing {
    return { format, entries: this.#entries, dropped: this.#dropped };
  }
}
