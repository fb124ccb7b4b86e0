// Picks the links that lead to given URLs or hosts, so that a shard sends only those.
import type { LinkTargets, Page, WrittenLinks } from '../../proto/generated/shoal/v1/reader.js';
import { memoize } from '../../src/base/memoize.js';
import type { Address } from '../../src/web/url/address.js';
import { UrlReader } from '../../src/web/url/reader.js';

function targetTest({ keys, hosts }: Pick<LinkTargets, 'keys' | 'hosts'>): (address: Address) => boolean {
  const wanted = new Set(keys);
  return ({ key, host, origin }) =>
    wanted.has(key) || hosts.some((named) => named === host || named === `${host}:${portOf(origin)}`);
}

function portOf(origin: string): string {
  return /:(\d+)$/.exec(origin)?.[1] ?? (origin.startsWith('https:') ? '443' : '80');
}

// Forms of href whose host shows without parsing. A name that ends in a number could be an IP address in disguise.
const ON_OWN_HOST = /^\/[\w.~%-]/;
const PLAIN_HOST = /^https?:\/\/((?:[a-z\d-]+\.)+[a-z]+)(?:[/?#]|$)/;

type LinkFilter = (page: Page, written: WrittenLinks) => WrittenLinks;

// One scan asks for its filter batch after batch, and the filter's cache of resolved links is what makes it quick.
export const linkFilter = memoize((targets: LinkTargets): LinkFilter => {
  const urls = new UrlReader(targets);
  const isTarget = targetTest(targets);
  const hosts = new Set([
    ...targets.keys.map((key) => urls.parse(key)?.host),
    ...targets.hosts.map((named) => named.replace(/:\d+$/, '')),
  ]);
  return ({ url, charset }, { base, links }) => {
    const ownHost = base === undefined ? urls.parse(url)?.host : undefined;
    const mayLeadThere = (href: string): boolean => {
      const host = ON_OWN_HOST.test(href) ? ownHost : PLAIN_HOST.exec(href)?.[1];
      return host === undefined || hosts.has(host);
    };
    const resolve = urls.resolverFor(url, base, charset);
    const leadsThere = (address: Address | undefined): boolean => address !== undefined && isTarget(address);
    return { base, links: links.filter(({ href }) => mayLeadThere(href) && leadsThere(resolve(href))) };
  };
});
