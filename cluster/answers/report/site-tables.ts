// What the audit and the report must know of other pages than the one in hand, kept on disk.
import { Scratch } from '../../../src/base/scratch-db.js';
import { type Facts, readFacts } from '../../../src/content/dom/facts.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { type Document, documentsOf, EVERY_PAGE, HTML_TYPES } from '../../client/documents.js';

// `fault` says why a URL is no good as a canonical, an alternate or a sitemap's entry.
const SCHEMA = `
  CREATE TABLE urls (key TEXT PRIMARY KEY, url TEXT, bytes INTEGER, fault TEXT, redirect TEXT, listed INTEGER) WITHOUT ROWID;
  CREATE TABLE pages (
    key TEXT PRIMARY KEY, url TEXT, site TEXT, title TEXT, description TEXT, canonical TEXT,
    indexable INTEGER, copy INTEGER, seed INTEGER
  ) WITHOUT ROWID;
  CREATE TABLE hreflang (key TEXT, target TEXT, lang TEXT, url TEXT, PRIMARY KEY (key, target, lang)) WITHOUT ROWID;
  CREATE TABLE link_targets (key TEXT);
  CREATE TABLE linked (key TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE issues (kind TEXT, url TEXT, detail TEXT);`;

// Targets come in no order, and to index millions of them would cost a read of the disk each. The audit asks only
// about redirects and what sitemaps list.
const FILL_LINKED = `
  INSERT OR IGNORE INTO linked SELECT key FROM link_targets WHERE key IN (SELECT key FROM urls WHERE listed OR redirect NOT NULL);`;

/** What a sitemap or a feed names is not thereby linked to. */
export const LISTING_KINDS: ReadonlySet<string> = new Set(['sitemap', 'listed', 'entry']);

// The crawl chose not to look, so nothing is known against these.
const UNSEEN = new Set(['QUEUED', 'OUT_OF_SCOPE', 'BLOCKED', 'PRIVATE_ADDRESS', 'TRAP', 'OVER_LIMIT', 'NOFOLLOW']);
const SOUND = new Set(['FETCHED', 'UNWANTED_TYPE', 'FILTERED', 'TOO_LARGE']);
// Most links are a site's menu over again. One that is forgotten is only written once more.
const MAX_RECENT_LINKS = 100_000;
// Longer texts are compared by their start.
const MAX_TEXT_LENGTH = 500;

/** `facts` is set for an HTML page whose body could be read. */
export type Read = Readonly<{ document: Document; facts?: Facts }>;

export class SiteTables {
  readonly scratch = new Scratch(SCHEMA);
  readonly #recent = new Set<string>();

  static async open(client: Client): Promise<SiteTables> {
    return new SiteTables(client, new UrlReader(await client.catalog.getSettings({})));
  }

  private constructor(
    private readonly client: Client,
    private readonly urls: UrlReader,
  ) {}

  /** Fills the tables in one pass over the crawl, and gives each URL as it goes by. */
  async *fill(): AsyncIterable<Read> {
    for await (const document of documentsOf(this.client, EVERY_PAGE, { links: true, bodies: HTML_TYPES })) {
      const { page, body } = document;
      const facts = body && readFacts(body, page);
      if (!UNSEEN.has(page.outcome)) this.#addUrl(document, facts);
      if (facts) this.#addPage(document, facts);
      this.#addLinks(document);
      yield { document, facts };
    }
    this.scratch.exec(FILL_LINKED);
  }

  keyOf(url: string): string {
    return this.urls.parse(url)?.key ?? url;
  }

  /** One that is not http or https is ignored, as search engines do. */
  #canonicalOf({ canonical }: Facts): string | undefined {
    return canonical ? this.urls.parse(canonical)?.key : undefined;
  }

  #addUrl({ page, address }: Document, facts: Facts | undefined): void {
    const { url, outcome, redirectTo } = page;
    let fault: string | undefined;
    if (outcome === 'HTTP_ERROR') fault = `answers ${page.status}`;
    else if (outcome === 'REDIRECTED') fault = `redirects to ${redirectTo}`;
    else if (outcome === 'ROBOTS_DISALLOWED') fault = 'is forbidden by robots.txt';
    else if (!SOUND.has(outcome)) fault = `could not be fetched (${outcome})`;
    else if (page.noindex) fault = 'is noindex';
    else if (facts && (this.#canonicalOf(facts) ?? address.key) !== address.key) {
      fault = `has the canonical ${facts.canonical}`;
    }
    const bytes = outcome === 'FETCHED' ? page.bytes : outcome === 'HTTP_ERROR' ? 0 : undefined;
    const redirect = redirectTo === undefined ? undefined : this.keyOf(redirectTo);
    this.scratch.add('urls', address.key, url, bytes, fault, redirect, Number(page.inSitemap));
  }

  #addPage({ page, address: { key, site } }: Document, facts: Facts): void {
    const canonical = this.#canonicalOf(facts) ?? key;
    const texts = [facts.title, facts.description].map((text) => text.slice(0, MAX_TEXT_LENGTH));
    const flags = [!page.noindex && canonical === key, page.duplicateOf !== undefined, page.via === undefined];
    this.scratch.add('pages', key, page.url, site, ...texts, canonical, ...flags.map(Number));
    for (const { lang, url } of facts.hreflang) {
      this.scratch.add('hreflang', key, this.keyOf(url), lang.toLowerCase(), url);
    }
  }

  #addLinks({ address: own, links }: Document): void {
    for (const { address, kind } of links) {
      if (!address || address.key === own.key || LISTING_KINDS.has(kind) || this.#recent.has(address.key)) continue;
      if (this.#recent.size === MAX_RECENT_LINKS) this.#recent.clear();
      this.#recent.add(address.key);
      this.scratch.add('link_targets', address.key);
    }
  }
}
