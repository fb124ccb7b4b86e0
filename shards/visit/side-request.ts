// One request on the way to a robots.txt, or for a rendered page's data. It is paced and archived like any other,
// but has no record of its own.
import type { ErrandReply } from '../../proto/generated/shoal/v1/shard.js';
import { BodyReader } from '../../src/content/body/body-reader.js';
import type { BodySink, Exchange, FetchRequest, Response, ResponseHead } from '../../src/ports/fetcher.js';
import { MAX_ROBOTS_BYTES } from '../../src/web/robots/rules.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { learn } from '../learning/lessons.js';
import { withoutSecrets } from './credentials.js';
import type { Crew } from './crew.js';
import { exchangeKeys, locationOf, noteEnding, requestFor, subjectOf } from './exchange.js';
import { exchangeOf } from './requests.js';

const NO_BODY = Buffer.alloc(0);

/** `accept` is given for a rendered page's request. */
export async function runErrand(
  crew: Crew,
  change: Change,
  address: Address,
  accept?: string,
): Promise<ErrandReply | undefined> {
  const { frontier, life } = crew;
  if (change.rules.policyFor(address.host) === 'block') {
    return refusedErrand('BLOCKED', `${address.host} is blocked.`);
  }
  const atMs = life.clock.nowMs();
  const chunks: Buffer[] = [];
  const sink: BodySink = { head: () => {}, write: (bytes) => chunks.push(bytes) > 0 };
  const maxBytes = accept === undefined ? MAX_ROBOTS_BYTES : change.rules.settings.maxSizeBytes;
  const ending = await crew.requests.make(
    address.range,
    accepting(requestFor(change, address, maxBytes, atMs), accept),
    sink,
    subjectOf(change, address),
  );
  const exchange = exchangeOf(ending);
  const body = Buffer.concat(chunks);
  const isFiltered =
    accept !== undefined && exchange?.response && matchesFilter(crew, address, exchange.response, body);

  await frontier.change(exchangeKeys(address), (last) => {
    if (!frontier.ownership.holds(address.range)) return;
    noteEnding(last, address, ending, life.clock.nowMs());
    if (exchange) learn(last, address, exchange, 'robots', undefined, life.clock.nowMs());
    if (!exchange?.response || isFiltered) return;
    const { requestHead } = exchange;
    const response = withoutSecrets(exchange.response, last.rules.settings);
    frontier.writeBuffer.warc.append({ url: address.url, atMs, requestHead, address: exchange.address, response });
  });
  if (!exchange || accept === undefined) return exchange && replyOf(exchange, body);
  if (isFiltered) return refusedErrand('FILTERED', 'It matches --filter.');
  const { response, failure } = exchange;
  return response && !failure ? resourceReply(response.head, body) : { headers: [], body: NO_BODY, failure };
}

export function refusedErrand(code: string, reason: string): ErrandReply {
  return { headers: [], body: NO_BODY, failure: { code, reason, mayPass: false } };
}

export function resourceReply(head: ResponseHead, body: Buffer): ErrandReply {
  const location = locationOf({ head, body: [], decodedBytes: 0 });
  // Cookies stay in the shard's jar.
  const headers = head.headers.filter((_, at, all) => all[at - (at % 2)]?.toLowerCase() !== 'set-cookie');
  return { status: head.status, location, headers, body };
}

function accepting(request: FetchRequest, accept: string | undefined): FetchRequest {
  // A page's script has chosen this text.
  if (accept === undefined || !/^[ -~]{1,500}$/.test(accept)) return request;
  const headers = request.headers.map((text, at, all) => (at % 2 === 1 && all[at - 1] === 'Accept' ? accept : text));
  return { ...request, headers };
}

function matchesFilter({ frontier }: Crew, { url }: Address, response: Response, body: Buffer): boolean {
  const { contentFilter } = frontier.rules;
  if (!contentFilter) return false;
  const reader = new BodyReader(url, () => true);
  reader.head(response.head);
  reader.write(body);
  return contentFilter.ruleAgainst(response, reader.end()) !== undefined;
}

function replyOf({ response, failure }: Exchange, body: Buffer): ErrandReply {
  if (!response) return { headers: [], body: NO_BODY, failure };
  const { status } = response.head;
  if (status > 299) return { status, location: locationOf(response), headers: [], body: NO_BODY };
  // Rules past the size limit are ignored (RFC 9309 §2.5). Rules that were lost on the way may have forbidden anything.
  if (failure?.code === 'TOO_LARGE' || (!failure && response.cut === undefined)) return { status, headers: [], body };
  return {
    headers: [],
    body: NO_BODY,
    failure: failure ?? { code: 'BAD_RESPONSE', reason: 'Its body ended early.', mayPass: true },
  };
}
