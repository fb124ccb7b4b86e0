// A side request: one on the way to a robots.txt, or for a rendered page's data. It is paced and archived like any other,
// but has no record of its own.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import { BodyReader } from '../../src/content/body/body-reader.js';
import type { Clock } from '../../src/ports/clock.js';
import type { BodySink, Exchange, FetchRequest, RawHeaders, Response, ResponseHead } from '../../src/ports/fetcher.js';
import { type Reason, toWire } from '../../src/reasons/reason.js';
import type { WarcEntry } from '../../src/warc/records.js';
import type { WarcWriter } from '../../src/warc/writer.js';
import { headerValue } from '../../src/web/http/headers.js';
import { MAX_ROBOTS_BYTES } from '../../src/web/robots/rules.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import type { Frontier } from '../frontier/frontier.js';
import { learn } from '../learning/lessons.js';
import type { Rules } from '../policy/rules.js';
import { exchangeKeys, locationOf, noteEnding, requestFor, subjectOf, warcEntryOf } from './exchange.js';
import { exchangeOf, type Requests } from './requests.js';

const NO_BODY = Buffer.alloc(0);

/** One that waits for its host's next turn. `undefined` means that it was not made, or not whole. */
export type SideRequest = Readonly<{
  address: Address;
  wish?: ResourceWish;
  answer(reply: ErrandReply | undefined): void;
}>;

/** Has the host's shard make one, be it this shard. Gives `undefined` where it cannot at the moment. */
export type AskHost = (address: Address, resource?: ResourceWish) => Promise<ErrandReply | undefined>;

export type RequestParts = Readonly<{ clock: Clock; frontier: Frontier; warc: WarcWriter; requests: Requests }>;

/** `wish` is given for a rendered page's request. */
export async function sideRequest(
  { clock, frontier, warc, requests }: RequestParts,
  change: Change,
  address: Address,
  wish?: ResourceWish,
): Promise<ErrandReply | undefined> {
  const { rules } = change;
  if (rules.policyFor(address.host) === 'block') {
    return refusedReply('BLOCKED', ['blocked-detour', address.host]);
  }
  const atMs = clock.nowMs();
  const chunks: Buffer[] = [];
  const sink: BodySink = { head: () => {}, write: (bytes) => chunks.push(bytes) > 0 };
  const maxBytes = wish === undefined ? MAX_ROBOTS_BYTES : rules.settings.maxSizeBytes;
  const ending = await requests.make(
    address.range,
    asWished(requestFor(change, address, maxBytes, atMs), wish),
    sink,
    subjectOf(change, address),
  );
  const exchange = exchangeOf(ending);
  const body = Buffer.concat(chunks);
  const isFiltered = wish && exchange?.response && matchesFilter(rules, address, exchange.response, body);

  await frontier.change(exchangeKeys(address), (last) => {
    if (!last.holds(address.range)) return;
    noteEnding(last, address, ending, clock.nowMs());
    if (exchange) learn(last, address, exchange, 'robots', undefined, clock.nowMs());
    const entry = warcEntryOf(address, atMs, exchange, last.rules.settings);
    if (entry && !isFiltered) warc.append(withPurpose(entry, wish));
  });
  if (!exchange || !wish) return exchange && replyOf(exchange, body);
  if (isFiltered) return refusedReply('FILTERED', ['filtered-resource']);
  const { response, failure } = exchange;
  return response && !failure ? resourceReply(response.head, body) : failedReply(failure);
}

function withPurpose(entry: WarcEntry, wish: ResourceWish | undefined): WarcEntry {
  if (!wish) return entry;
  return wish.archivesBody ? { ...entry, purpose: 'script', requestBody: wish.body } : { ...entry, purpose: 'login' };
}

export function refusedReply(code: string, reason: Reason): ErrandReply {
  return failedReply({ code, reason, mayPass: false });
}

function failedReply(failure?: Readonly<{ code: string; reason: Reason; mayPass: boolean }>): ErrandReply {
  return { headers: [], body: NO_BODY, failure: failure && { ...failure, ...toWire(failure.reason) } };
}

export function resourceReply(head: ResponseHead, body: Buffer): ErrandReply {
  const location = locationOf({ head, body: [], decodedBytes: 0 });
  // Cookies stay in the shard's jar.
  const headers = head.headers.filter((_, at, all) => all[at - (at % 2)]?.toLowerCase() !== 'set-cookie');
  return { status: head.status, location, headers, body };
}

export function asWished(request: FetchRequest, wish: ResourceWish | undefined): FetchRequest {
  if (!wish) return request;
  // A page's script has chosen this text.
  const accept = /^[ -~]{1,500}$/.test(wish.accept) ? wish.accept : undefined;
  const headers = request.headers.map((text, at, all) => (at % 2 === 1 && all[at - 1] === 'Accept' && accept) || text);
  const cookie = joinedCookies(request, headerValue(wish.headers, 'cookie'));
  const users = request.secretHeaders;
  const own = without(wish.headers, (name) => name === 'cookie' || headerValue(users, name) !== undefined);
  const secretHeaders = cookie ? [...without(users, (name) => name === 'cookie'), 'Cookie', cookie] : users;
  // A replay needs the type to read an archived body.
  const isShown = (name: string) => name === 'content-type' && wish.archivesBody === true;
  return {
    ...request,
    headers: [...headers, ...without(own, (name) => !isShown(name))],
    secretHeaders: [...secretHeaders, ...without(own, isShown)],
    body: wish.body,
  };
}

/** The jar's cookies and a script's, which replace those of their names. */
function joinedCookies({ headers, secretHeaders }: FetchRequest, fromScript: string | undefined): string | undefined {
  if (fromScript === undefined) return undefined;
  const nameOf = (pair: string) => pair.split('=', 1)[0];
  const names = new Set(fromScript.split('; ').map(nameOf));
  const stored = headerValue([...secretHeaders, ...headers], 'cookie')?.split('; ') ?? [];
  return [...stored.filter((pair) => !names.has(nameOf(pair))), fromScript].join('; ');
}

const without = (headers: RawHeaders, drops: (name: string) => boolean): string[] =>
  headers.filter((_, at) => !drops((headers[at - (at % 2)] as string).toLowerCase()));

function matchesFilter({ contentFilter }: Rules, { url }: Address, response: Response, body: Buffer): boolean {
  if (!contentFilter) return false;
  const reader = new BodyReader(url, () => true);
  reader.head(response.head);
  reader.write(body);
  return contentFilter.ruleAgainst(response, reader.end()) !== undefined;
}

function replyOf({ response, failure }: Exchange, body: Buffer): ErrandReply {
  if (!response) return failedReply(failure);
  const { status } = response.head;
  if (status > 299) return { status, location: locationOf(response), headers: [], body: NO_BODY };
  // Rules past the size limit are ignored (RFC 9309 §2.5). Rules that were lost on the way may have forbidden anything.
  if (failure?.code === 'TOO_LARGE' || (!failure && response.cut === undefined)) return { status, headers: [], body };
  return failedReply(failure ?? { code: 'BAD_RESPONSE', reason: ['short-robots'], mayPass: true });
}
