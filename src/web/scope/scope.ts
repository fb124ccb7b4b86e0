// Which URLs belong to a seed's crawl. This runs for every link, so it compares strings and parses nothing.
import type { Address } from '../url/address.js';

export type Scope = 'page' | 'prefix' | 'host' | 'site' | 'web';

// An extension starts with a letter, so that `/docs/3.11` is a folder.
const FILE_EXTENSION = /\.[a-z][a-z0-9]*$/i;

export function inScope(scope: Scope, seed: Address, address: Address): boolean {
  switch (scope) {
    case 'page':
      return address.key === seed.key;
    case 'prefix':
      return isTwin(seed, address) && `${pathnameOf(address)}/`.startsWith(folderOf(seed));
    case 'host':
      return isTwin(seed, address);
    case 'site':
      return address.site === seed.site;
    case 'web':
      return true;
  }
}

/** The same for two seeds whose scopes hold the same URLs. */
export function scopeName(scope: Scope, seed: Address): string {
  switch (scope) {
    case 'page':
      return seed.key;
    case 'prefix':
      return scopeName('host', seed) + folderOf(seed);
    case 'host':
      return seed.host.replace(/^www\./, '') + portOf(seed);
    case 'site':
      return seed.site;
    case 'web':
      return '*';
  }
}

/** Whether the seed's credentials may go to `address`: never to another name or port, nor from https to http. */
export function sameServer(seed: Address, address: Address): boolean {
  if (address.origin === seed.origin) return true;
  return address.host === seed.host && portOf(address) === portOf(seed) && address.origin.startsWith('https:');
}

/** The same host and port, give or take `www.` and the scheme. */
function isTwin(seed: Address, address: Address): boolean {
  if (address.origin === seed.origin) return true;
  const sameName = address.host === seed.host || isWwwOf(address.host, seed.host) || isWwwOf(seed.host, address.host);
  return sameName && portOf(address) === portOf(seed);
}

function isWwwOf(host: string, bare: string): boolean {
  return host.length === bare.length + 'www.'.length && host.startsWith('www.') && host.endsWith(bare);
}

/** Empty for the scheme's default port, which makes 80 and 443 twins. */
function portOf({ origin, host }: Address): string {
  return origin.slice(origin.indexOf('//') + 2 + host.length);
}

/** From the key, where `/%7Eann` and `/~ann` are spelt alike. */
function pathnameOf({ key, origin }: Address): string {
  const mark = key.indexOf('?');
  return key.slice(origin.length, mark < 0 ? key.length : mark);
}

function folderOf(seed: Address): string {
  const pathname = pathnameOf(seed);
  if (pathname.endsWith('/')) return pathname;
  return FILE_EXTENSION.test(pathname) ? pathname.slice(0, pathname.lastIndexOf('/') + 1) : `${pathname}/`;
}
