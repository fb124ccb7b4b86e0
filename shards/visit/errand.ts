// One request on the way to a robots.txt. It is paced and archived like any other, but has no record of its own.
import type { ErrandReply } from '../../proto/generated/shoal/v1/shard.js';
import type { BodySink, Exchange } from '../../src/ports/fetcher.js';
import { MAX_ROBOTS_BYTES } from '../../src/robots/rules.js';
import type { Address } from '../../src/url/address.js';
import type { Change } from '../frontier/change.js';
import type { Crew } from '../hosts/crew.js';
import { learn } from '../learning/lessons.js';
import { withoutSecrets } from './credentials.js';
import { exchangeKeys, locationOf, noteExchange, requestFor, subjectOf } from './exchange.js';

const NO_BODY = Buffer.alloc(0);

export async function runErrand(crew: Crew, change: Change, address: Address): Promise<ErrandReply | undefined> {
  const { frontier, life } = crew;
  if (change.rules.policyFor(address.host) === 'block') {
    return { body: NO_BODY, failure: { code: 'BLOCKED', reason: `${address.host} is blocked.`, mayPass: false } };
  }
  const atMs = life.clock.nowMs();
  const chunks: Buffer[] = [];
  const sink: BodySink = { head: () => {}, write: (bytes) => chunks.push(bytes) > 0 };
  const exchange = await crew.requests.make(
    address.range,
    requestFor(change, address, MAX_ROBOTS_BYTES, atMs),
    sink,
    subjectOf(change, address),
  );

  await frontier.change(exchangeKeys(address), (ending) => {
    if (!frontier.tenure.holds(address.range)) return;
    noteExchange(ending, address, exchange, life.clock.nowMs());
    if (exchange) learn(ending, address, exchange, 'robots', undefined, life.clock.nowMs());
    if (!exchange?.response) return;
    const { requestHead } = exchange;
    const response = withoutSecrets(exchange.response, ending.rules.settings);
    frontier.ledger.warc.append({ url: address.url, atMs, requestHead, address: exchange.address, response });
  });
  return exchange && replyOf(exchange, Buffer.concat(chunks));
}

function replyOf({ response, failure }: Exchange, body: Buffer): ErrandReply {
  if (!response) return { body: NO_BODY, failure };
  const { status } = response.head;
  if (status > 299) return { status, location: locationOf(response), body: NO_BODY };
  // Rules past the size limit are ignored (RFC 9309 §2.5). Rules that were lost on the way may have forbidden anything.
  if (failure?.code === 'TOO_LARGE' || (!failure && response.cut === undefined)) return { status, body };
  return {
    body: NO_BODY,
    failure: failure ?? { code: 'BAD_RESPONSE', reason: 'Its body ended early.', mayPass: true },
  };
}
