// Who links to a URL or a host. Each shard scans its own pages' links and sends those that match.
import { targetTest } from '../../../shards/reader/link-filter.js';
import { ShoalError } from '../../../src/base/errors.js';
import type { Address } from '../../../src/web/url/address.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { documentsOf, EVERY_PAGE } from '../../client/documents.js';

// The keys travel to each shard in one message, which gRPC limits to 4 MiB.
const MAX_REDIRECT_KEY_BYTES = 3_000_000;

/** A host is a name, or a name and a port. */
export type LinkTarget = Readonly<{ urls: readonly string[]; hosts: readonly string[] }>;

export type Backlink = Readonly<{
  from: string;
  /** Absolute, with its fragment. */
  to: string;
  kind: string;
  text: string;
  rel: string;
  /** Set where `to` is not the target, but redirects to this URL of it. */
  redirectsTo?: string;
  /** The page is on the host that the link ends at. */
  isInternal: boolean;
  /** The page asks that none of its links be followed. */
  isPageNofollow: boolean;
}>;

/** Page by page, and in each page's own order. */
export async function* backlinksOf(client: Client, target: LinkTarget): AsyncIterable<Backlink> {
  const { stripParams, ignoreQuery } = await client.catalog.getSettings({});
  const urls = new UrlReader({ stripParams, ignoreQuery });
  const keys = target.urls.flatMap((url) => urls.parse(url)?.key ?? []);
  const hosts = [...target.hosts];
  const redirects = await redirectsInto(client, urls, targetTest({ keys, hosts }));
  const linksTo = { keys: [...keys, ...redirects.keys()], hosts, stripParams, ignoreQuery };

  for await (const { page, address, links } of documentsOf(client, { ...EVERY_PAGE, linksTo }, { links: true })) {
    for (const { href, kind, text, rel, address: linked } of links) {
      if (!linked) continue;
      const end = redirects.get(linked.key);
      yield {
        from: page.url,
        to: linked.url + fragmentOf(href),
        kind,
        text,
        rel,
        redirectsTo: end?.url,
        isInternal: siteNameOf(address) === siteNameOf(end ?? linked),
        isPageNofollow: page.nofollow,
      };
    }
  }
}

/** The key of each other URL whose redirects reach the target, and where. A scan for each hop keeps only those. */
async function redirectsInto(
  client: Client,
  urls: UrlReader,
  isTarget: (address: Address) => boolean,
): Promise<Map<string, Address>> {
  const ends = new Map<string, Address>();
  let keyBytes = 0;
  for (let known = -1; ends.size > known; ) {
    known = ends.size;
    for await (const { url, redirectTo } of client.pages({ ...EVERY_PAGE, outcomes: ['REDIRECTED'] })) {
      const from = urls.parse(url);
      const to = redirectTo === undefined ? undefined : urls.parse(redirectTo);
      const end = to && (isTarget(to) ? to : ends.get(to.key));
      if (!from || !end || isTarget(from) || ends.has(from.key)) continue;
      ends.set(from.key, end);
      keyBytes += from.key.length;
      if (keyBytes <= MAX_REDIRECT_KEY_BYTES) continue;
      const message = `Over ${ends.size} URLs redirect there, which is too many to trace. Ask about a narrower target, or use shoal export --table links.`;
      throw new ShoalError('TOO_MANY_TARGETS', 'input', message);
    }
  }
  return ends;
}

function fragmentOf(href: string): string {
  const mark = href.indexOf('#');
  return mark < 0 ? '' : new URL(href.slice(mark), 'http://page.invalid').hash;
}

const siteNameOf = ({ origin }: Address): string => origin.replace(/^https?:\/\/(?:www\.)?/, '');
