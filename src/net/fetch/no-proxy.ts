// The hosts that NO_PROXY exempts, read as curl reads it.
import { isIP } from 'node:net';
import { inNetworks } from './guard.js';

/** A name covers its subdomains. An address or network matches only a host that is written as an address. */
export function exemptionsOf(list: string): (host: string) => boolean {
  const entries: string[] = list.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (entries.includes('*')) return () => true;
  const isInNetwork = inNetworks(entries.map((entry) => entry.replace(/[[\]]/g, '')));
  const suffixes = entries.map((entry) => `.${entry.replace(/^\*?\.|\.$/g, '')}`);
  return (host) => {
    if (isIP(host) !== 0) return isInNetwork(host);
    const dotted = `.${host.replace(/\.$/, '')}`;
    return suffixes.some((suffix) => dotted.endsWith(suffix));
  };
}
