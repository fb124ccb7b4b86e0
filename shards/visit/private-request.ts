// A request on the way to a login. It is paced and guarded like any other, and is never archived: the answer to a form
// can repeat the password, and its redirects can carry the session.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import type { BodySink } from '../../src/ports/fetcher.js';
import { UNEXPLAINED } from '../../src/reasons/reason.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { exchangeKeys, noteEnding, requestFor, subjectOf } from './exchange.js';
import { exchangeOf } from './requests.js';
import { asWished, type RequestParts, refusedReply, resourceReply } from './side-request.js';

// Not --max-size, which is about what is kept: a small one must not cut the form off.
const MAX_PRIVATE_BYTES = 20e6;

export async function privateRequest(
  { clock, frontier, requests }: RequestParts,
  change: Change,
  address: Address,
  wish: ResourceWish,
): Promise<ErrandReply | undefined> {
  if (change.rules.policyFor(address.host) === 'block') return refusedReply('BLOCKED', ['blocked-host', address.host]);
  const chunks: Buffer[] = [];
  const sink: BodySink = { head: () => {}, write: (bytes) => chunks.push(bytes) > 0 };
  const request = asWished(requestFor(change, address, MAX_PRIVATE_BYTES, clock.nowMs()), wish);
  const ending = await requests.make(address.range, request, sink, subjectOf(change, address));
  await frontier.change(exchangeKeys(address), (last) => {
    if (last.holds(address.range)) noteEnding(last, address, ending, clock.nowMs());
  });
  const exchange = exchangeOf(ending);
  if (!exchange) return undefined;
  const { response, failure } = exchange;
  if (response && !failure) return resourceReply(response.head, Buffer.concat(chunks));
  return refusedReply(failure?.code ?? 'BAD_RESPONSE', failure?.reason ?? UNEXPLAINED);
}
