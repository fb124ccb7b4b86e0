// One request of a login, and its redirects. Each hop takes a turn of its host.
//
// Invariant: a body, and so the password, goes only to the login URL's site, and never from https to http.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import type { Life } from '../../src/base/life.js';
import type { RawHeaders } from '../../src/ports/fetcher.js';
import type { Resource } from '../../src/ports/renderer.js';
import { fromWire, worded } from '../../src/reasons/reason.js';
import type { Address } from '../../src/web/url/address.js';
import { absoluteUrl, locationHref } from '../../src/web/url/resolve.js';
import type { Rules } from '../policy/rules.js';

// Not --max-redirects, which is about pages: a single sign-on takes many.
const MAX_HOPS = 10;
const AWAY_RETRY_MS = 1000;

export type Ask = (address: Address, wish: ResourceWish) => Promise<ErrandReply | undefined>;
export type Errand = Readonly<{ url: string; accept?: string; headers?: RawHeaders; body?: Buffer }>;
export type WalkParts = Readonly<{ life: Life; ask: Ask; rules(): Rules; mayFetch(range: number): boolean }>;

/** Its message is a sentence for the user. `isFinal` says that another try would end the same. */
export class LoginFault extends Error {
  constructor(
    message: string,
    readonly isFinal = false,
  ) {
    super(message);
  }
}

/** The shard may not fetch at present. That is no failure of the login. */
export class CutOff extends Error {}

/** A query can hold a token. */
export const withoutQuery = (url: string): string => url.replace(/[?#;].*/s, '').slice(0, 200);

export const mayGetPassword = (home: Address, to: Address): boolean =>
  to.site === home.site && (to.origin.startsWith('https:') || home.origin.startsWith('http:'));

export async function walk(
  { life, ask, rules, mayFetch }: WalkParts,
  home: Address,
  errand: Errand,
): Promise<Resource> {
  let { url, headers = [], body } = errand;
  for (let hops = 0; hops <= MAX_HOPS; hops++) {
    const address = rules().urls.parse(url);
    if (!address) throw new LoginFault('The login leads to an address that is not http or https.', true);
    if (!mayGetPassword(home, address)) {
      const message = `The form would be sent to ${address.origin}, and the password goes only to the site of ${home.origin}. If you trust that address, make its own login page the url.`;
      if (body) throw new LoginFault(message, true);
      headers = [];
    }
    const wish = { accept: errand.accept ?? 'text/html,*/*;q=0.8', headers: [...headers], body, isUnshared: true };
    let reply = await ask(address, wish);
    while (!reply) {
      if (!mayFetch(home.range)) throw new CutOff();
      await life.sleep(AWAY_RETRY_MS);
      reply = await ask(address, wish);
    }
    const { status, location, failure } = reply;
    if (status === undefined) {
      const cause = failure ? worded(fromWire(failure)) : '';
      throw new LoginFault(`${withoutQuery(url)} could not be fetched. ${cause}`.trim());
    }
    if (location === undefined) return { url: address.url, status, headers: reply.headers, body: reply.body };
    if (status !== 307 && status !== 308) [headers, body] = [[], undefined];
    url = absoluteUrl(locationHref(location), address.url, undefined, undefined) ?? '';
  }
  throw new LoginFault(`${withoutQuery(errand.url)} redirects more than ${MAX_HOPS} times.`);
}
