// A URL's site picks its range, and so its shard and its place in the store.
import { createRequire } from 'node:module';

type SuffixList = typeof import('tldts');

const require = createRequire(import.meta.url);

export const RANGE_COUNT = 1024;

/** Another list may put a host in another site, so a directory records the one that it was made with. */
export const SUFFIX_LIST_VERSION: string = (require('tldts/package.json') as { version: string }).version;

const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;

// Loaded on first use: the list is large, and a crawl of an IP address or of localhost never needs it.
let suffixList: SuffixList | undefined;

/** The registrable domain of a host name as the URL Standard writes it, or the name itself where it has none. */
export function siteOf(host: string): string {
  const name = withoutTrailingDot(host);
  if (!name.includes('.') || IPV4.test(name)) return name;
  suffixList ??= require('tldts') as SuffixList;
  return suffixList.getDomain(name, { allowPrivateDomains: true, extractHostname: false, detectIp: false }) ?? name;
}

/**
 * Part of the stored format: a different hash would strand every stored key.
 * It is FNV-1a, then MurmurHash3's final mix, because FNV's low bits depend only on the low bits of its input.
 */
export function rangeOf(site: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < site.length; i++) hash = Math.imul(hash ^ site.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) % RANGE_COUNT;
}

/** Judges by the name alone (RFC 6761 §6.3), and asks no resolver. */
export function isLoopbackHost(host: string): boolean {
  const name = withoutTrailingDot(host);
  if (IPV4.test(name)) return name.startsWith('127.');
  return name === 'localhost' || name.endsWith('.localhost') || name === '[::1]';
}

function withoutTrailingDot(host: string): string {
  return host.length > 1 && host.endsWith('.') ? host.slice(0, -1) : host;
}
