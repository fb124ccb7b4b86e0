/** An http or https URL, parsed once, with all that the crawl asks of it. */
export type Address = Readonly<{
  /** As it is requested: serialised by the URL Standard, without user name, password, or a fragment other than a route. */
  url: string;
  /** The same for two URLs that are one page. It is itself a URL, of the same origin. */
  key: string;
  /** Scheme, host and port, as in `url`. */
  origin: string;
  /** The host name, whatever the scheme and port. An IPv6 literal keeps its brackets. */
  host: string;
  /** Path and query, as in `url`. */
  path: string;
  /** The registrable domain, or the IP literal or single-label name. */
  site: string;
  /** The site's range, from 0 to 1,023. */
  range: number;
  /** Set for a route (see `route.ts`): the page that it is a view of, which is what a server is asked for. */
  shell?: Address;
}>;

/** Which query parameters make no new URL, beside the known tracking parameters. */
export type KeyRules = Readonly<{ stripParams: readonly string[]; ignoreQuery: boolean }>;
