// What of a script's request goes to each URL on its way.
// Invariant: its headers and cookies reach the page's own site and no other, and once dropped they do not come back.
import type { Address } from '../../src/web/url/address.js';

export type Sent = Readonly<{ headers: string[]; body?: Buffer }>;

const only = (headers: string[], keeps: (name: string) => boolean): string[] =>
  headers.filter((_, at) => keeps((headers[at - (at % 2)] as string).toLowerCase()));

const isOwnSite = (address: Address, page: Address): boolean =>
  address.site === page.site && (address.origin.startsWith('https:') || page.origin.startsWith('http:'));

/** Another site learns only the type of a body that it is allowed to get. */
export function sentTo(address: Address, page: Address, sent: Sent): Sent {
  if (isOwnSite(address, page)) return sent;
  return { ...sent, headers: only(sent.headers, (name) => name === 'content-type' && sent.body !== undefined) };
}

/** As in the Fetch Standard, §4.4: only 307 and 308 repeat a POST, and credentials stay with their origin. */
export function afterRedirect(sent: Sent, status: number, isSameOrigin: boolean): Sent {
  const body = status === 307 || status === 308 ? sent.body : undefined;
  const headers = only(sent.headers, (name) => {
    if (name === 'cookie' || name === 'authorization') return isSameOrigin;
    return body !== undefined || !name.startsWith('content-');
  });
  return { headers, body };
}
