// Turns URLs and hrefs into addresses.
import { BoundedCache } from '../../base/bounded-cache.js';
import type { Address, KeyRules } from './address.js';
import { pathKeyFor } from './key.js';
import { isWeb, LinkBase, mayRemember, withoutFragment } from './link-base.js';
import { isPlainPath, isPlainUrl } from './plain.js';
import { resolve } from './resolve.js';
import { mayHaveRoute, type RouteStyle, viewOf } from './route.js';
import { rangeOf, siteOf } from './site.js';

/** `null` remembers that an href gives no address. */
type Table = Map<string, Address | null>;
type Server = Pick<Address, 'origin' | 'host' | 'site' | 'range'>;

// The tables share one budget, about 25,000 ordinary links, and are emptied together at it. Limits on counts alone
// would multiply, and would not notice long URLs.
const MAX_TABLE_BYTES = 12 * 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 350;
// Room for the pages and seeds of many more hosts than are fetched at once.
const MAX_PARSED = 2048;
// Few, so that those of a broad crawl die young.
const MAX_SERVERS = 1024;
/** A longer URL or origin is parsed each time. */
const MAX_CACHED_LENGTH = 1024;
const PORT = /:\d+$/;

export class UrlReader {
  readonly #pathKey: (path: string) => string;
  readonly #servers = new BoundedCache<string, Server>(MAX_SERVERS);
  readonly #parsed = new BoundedCache<string, Address>(MAX_PARSED);
  readonly #tables = new Map<string, Table>();
  #tableBytes = 0;

  constructor(rules: KeyRules = { stripParams: [], ignoreQuery: false }) {
    this.#pathKey = pathKeyFor(rules);
  }

  /** Gives `undefined` for what cannot be parsed or is not http or https, as a resolver does. */
  parse(absolute: string): Address | undefined {
    const known = this.#parsed.get(absolute);
    if (known) return known;
    const address = this.#plainAddress(absolute) ?? this.addressOf(resolve(absolute, undefined, undefined));
    if (address && absolute.length <= MAX_CACHED_LENGTH) this.#parsed.set(address.url, address);
    return address;
  }

  /** For the URL of a record or an offer, which may be a route. */
  parseStored(url: string): Address | undefined {
    const address = this.parse(url);
    return address && address.url !== url && mayHaveRoute(url) ? viewOf(address, new URL(url).hash) : address;
  }

  /** As `resolverFor`, for a rendered page. Its links to its own origin keep their routes. */
  routeResolverFor(pageUrl: string, style: RouteStyle, baseHref?: string, charset?: string) {
    const page = this.parseStored(pageUrl);
    const base = new LinkBase(pageUrl, baseHref, charset);
    const plain = this.resolverFor(pageUrl, baseHref, charset);
    return (href: string): Address | undefined => {
      const address = plain(href);
      if (!address || address.origin !== page?.origin) return address;
      if (mayHaveRoute(href)) return viewOf(address, base.resolve(href)?.hash ?? '', style);
      return href.startsWith('#') && address.key === page.shell?.key ? page : address;
    };
  }

  /** Gives the function that resolves one page's links, and remembers them for the next page. */
  resolverFor(pageUrl: string, baseHref?: string, charset?: string): (href: string) => Address | undefined {
    const base = new LinkBase(pageUrl, baseHref, charset);
    const tables = base.contexts.map((context) => this.#tableFor(context));
    let ownAddress: Address | undefined;

    return (written) => {
      const href = withoutFragment(written);
      if (href === '') {
        ownAddress ??= this.linkFrom(base, href);
        return ownAddress;
      }
      const context = base.contextOf(href);
      const table = context === undefined ? undefined : tables[context];
      const known = table?.get(href);
      if (known !== undefined) return known ?? undefined;
      const address = this.linkFrom(base, href);
      if (table && mayRemember(href)) {
        this.#spend(href.length + 2 * (address?.url.length ?? 0));
        table.set(copyOf(href), address ?? null);
      }
      return address;
    };
  }

  /** Where an href leads. Nothing is remembered of it. */
  linkFrom(base: LinkBase, href: string): Address | undefined {
    const path = base.pathOf(href);
    if (path !== undefined && isPlainPath(path)) return this.#addressAt(base.origin as string, path);
    return this.#plainAddress(href) ?? this.addressOf(base.resolve(href));
  }

  #plainAddress(url: string): Address | undefined {
    if (!isPlainUrl(url)) return undefined;
    const slash = url.indexOf('/', 'https://'.length);
    return this.#addressAt(url.slice(0, slash), url.slice(slash));
  }

  #addressAt(writtenOrigin: string, plainPath: string): Address {
    const { origin, host, site, range } = this.#serverOf(writtenOrigin);
    const url = [origin, plainPath].join('');
    return { url, key: url, origin, host, path: url.slice(origin.length), site, range };
  }

  addressOf(parsed: URL | undefined): Address | undefined {
    if (!parsed || !isWeb(parsed)) return undefined;
    const { origin, host, site, range } = this.#serverOf(parsed.origin);
    const url = [origin, pathOf(parsed)].join('');
    const path = url.slice(origin.length);
    const pathKey = this.#pathKey(path);
    const key = pathKey === path ? url : [origin, pathKey].join('');
    return { url, key, origin, host, path, site, range };
  }

  #tableFor(context: string): Table {
    const known = this.#tables.get(context);
    if (known) return known;
    const table: Table = new Map();
    this.#spend(context.length);
    this.#tables.set(copyOf(context), table);
    return table;
  }

  /** `origin` is as the URL Standard writes it. */
  #serverOf(origin: string): Server {
    const known = this.#servers.get(origin);
    if (known) return known;
    const host = copyOf(origin.slice(origin.indexOf('//') + 2).replace(PORT, ''));
    const site = siteOf(host);
    const server: Server = { origin: copyOf(origin), host, site, range: rangeOf(site) };
    if (origin.length <= MAX_CACHED_LENGTH) this.#servers.set(server.origin, server);
    return server;
  }

  #spend(textBytes: number): void {
    this.#tableBytes += textBytes + ENTRY_OVERHEAD_BYTES;
    if (this.#tableBytes <= MAX_TABLE_BYTES) return;
    this.#tableBytes = 0;
    this.#tables.clear();
  }
}

/** Cut from `href`, because `pathname + search` would lose the `?` of an empty query. */
function pathOf({ href, protocol }: URL): string {
  const hash = href.indexOf('#');
  return href.slice(href.indexOf('/', protocol.length + '//'.length), hash < 0 ? href.length : hash);
}

/** In V8 a substring keeps its whole parent alive, and is slow to compare. `join` makes a string that stands alone. */
function copyOf(text: string): string {
  return [text.slice(0, 1), text.slice(1)].join('');
}
