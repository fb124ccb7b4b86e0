// Turns hrefs into addresses. Most links of a page were on the previous page too, so each result is remembered in a
// table for the part of the base URL that it depends on: nothing, the origin, or the folder.
import { BoundedCache } from '../bounded-cache.js';
import type { Address, KeyRules } from './address.js';
import { pathKeyFor } from './key.js';
import { hasLegacyQueries } from './legacy-query.js';
import { baseUrlOf, resolve } from './resolve.js';
import { rangeOf, siteOf } from './site.js';

/** `null` remembers that an href gives no address. */
type Table = Map<string, Address | null>;
type Server = Pick<Address, 'origin' | 'host' | 'site' | 'range'>;

// The tables and the addresses share one budget, about 25,000 ordinary links, and are emptied together at it.
// Limits on counts alone would multiply, and would not notice long URLs.
const MAX_CACHED_BYTES = 16 * 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 150;
// Room for the origins and folders of many more hosts than are fetched at once.
const MAX_TABLES = 4096;
const MAX_SERVERS = 4096;

const SLASH = 0x2f;
const SPACE = 0x20;
const NON_ASCII = /[\u0080-\uffff]/;
// These take the page's own file name: ``, `?q`, and the same after `http:`. The parser skips white space, so an href
// with any is not trusted either.
const MAY_DEPEND_ON_PAGE = /^(?:https?:)?(?:[?#\0- ]|$)|[\t\n\r]/i;

export class UrlReader {
  readonly #pathKey: (path: string) => string;
  readonly #servers = new BoundedCache<string, Server>(MAX_SERVERS);
  readonly #tables = new BoundedCache<string, Table>(MAX_TABLES);
  readonly #addresses = new Map<string, Address>();
  #cachedBytes = 0;

  constructor(rules: KeyRules) {
    this.#pathKey = pathKeyFor(rules);
  }

  /** Gives `undefined` for what cannot be parsed or is not http or https, as a resolver does. */
  parse(absolute: string): Address | undefined {
    return this.#addresses.get(absolute) ?? this.#addressOf(resolve(absolute, undefined, undefined));
  }

  /** Gives the function that resolves one page's links. `base` is its `<base href>`, as written. */
  resolverFor(
    pageUrl: string,
    base: string | undefined,
    charset: string | undefined,
  ): (href: string) => Address | undefined {
    const baseUrl = baseUrlOf(pageUrl, base, charset);
    const baseHref = baseUrl?.href;
    const uncached = (href: string): Address | undefined => this.#addressOf(resolve(href, baseHref, charset));
    if (!baseUrl || !isWeb(baseUrl)) return uncached;

    const { origin, pathname } = baseUrl;
    const anywhere = this.#tableFor('');
    const inOrigin = this.#tableFor(origin);
    const inFolder = this.#tableFor(origin + pathname.slice(0, pathname.lastIndexOf('/') + 1));
    const legacy = hasLegacyQueries(charset);
    let ownAddress: Address | undefined;

    return (written) => {
      const href = withoutFragment(written);
      if (href === '') {
        ownAddress ??= uncached(href);
        return ownAddress;
      }
      if (legacy && href.includes('?') && NON_ASCII.test(href)) return uncached(href);
      const table = href.charCodeAt(0) === SLASH ? inOrigin : isAbsolute(href) ? anywhere : inFolder;
      const known = table.get(href);
      if (known !== undefined) return known ?? undefined;
      const address = uncached(href);
      if (!MAY_DEPEND_ON_PAGE.test(href)) {
        this.#spend(href.length);
        table.set(copyOf(href), address ?? null);
      }
      return address;
    };
  }

  #tableFor(context: string): Table {
    const known = this.#tables.get(context);
    if (known) return known;
    const table: Table = new Map();
    this.#spend(context.length);
    this.#tables.set(copyOf(context), table);
    return table;
  }

  #addressOf(parsed: URL | undefined): Address | undefined {
    if (!parsed || !isWeb(parsed)) return undefined;
    const { origin, host, site, range } = this.#serverOf(parsed);
    const written = origin + pathOf(parsed);
    const known = this.#addresses.get(written);
    if (known) return known;

    const url = copyOf(written);
    const path = url.slice(origin.length);
    const pathKey = this.#pathKey(path);
    const key = pathKey === path ? url : copyOf(origin + pathKey);
    const address: Address = { url, key, origin, host, path, site, range, memo: undefined };
    this.#spend(url.length + key.length);
    this.#addresses.set(url, address);
    return address;
  }

  #serverOf(parsed: URL): Server {
    const known = this.#servers.get(parsed.origin);
    if (known) return known;
    const host = copyOf(parsed.hostname);
    const site = siteOf(host);
    const server: Server = { origin: copyOf(parsed.origin), host, site, range: rangeOf(site) };
    this.#spend(2 * host.length);
    this.#servers.set(server.origin, server);
    return server;
  }

  #spend(textBytes: number): void {
    this.#cachedBytes += textBytes + ENTRY_OVERHEAD_BYTES;
    if (this.#cachedBytes <= MAX_CACHED_BYTES) return;
    this.#cachedBytes = 0;
    this.#servers.clear();
    this.#tables.clear();
    this.#addresses.clear();
  }
}

function isWeb({ protocol }: URL): boolean {
  return protocol === 'https:' || protocol === 'http:';
}

function isAbsolute(href: string): boolean {
  return href.startsWith('https://') || href.startsWith('http://');
}

/** Cut from `href`, because `pathname + search` would lose the `?` of an empty query. */
function pathOf({ href, protocol }: URL): string {
  const hash = href.indexOf('#');
  return href.slice(href.indexOf('/', protocol.length + '//'.length), hash < 0 ? href.length : hash);
}

function withoutFragment(href: string): string {
  const hash = href.indexOf('#');
  if (hash < 0) return href;
  // After white space the `#` stays: `a #b` is `a%20`, but the parser would trim `a ` to `a`.
  return href.slice(0, hash > 0 && href.charCodeAt(hash - 1) <= SPACE ? hash + 1 : hash);
}

/** In V8 a substring keeps its whole parent alive, and is slow to compare. `join` makes a string that stands alone. */
function copyOf(text: string): string {
  return [text.slice(0, 1), text.slice(1)].join('');
}
