// A page's request, under the learned limits.
import type { BodySink, FetchRequest } from '../../src/ports/fetcher.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { learnedIn } from '../learning/lessons.js';
import { SizeGate, suggestedFamily, timeoutFor } from '../learning/limits.js';
import type { UrlRecord } from '../model/record.js';
import type { Crew } from './crew.js';
import { subjectOf } from './exchange.js';
import { type Ending, exchangeOf } from './requests.js';

/** Lowers the request's timeout in place. `change` is read before the first wait. */
export async function requestPage(
  { requests }: Crew,
  change: Change,
  { address, record }: Readonly<{ address: Address; record: UrlRecord }>,
  request: FetchRequest,
  sink: BodySink,
): Promise<Ending> {
  const { settings, plan } = change.rules;
  const learned = learnedIn(change.meta);
  // No URL fails for good on a learned timeout: its last attempt has the ceiling.
  if (!record.retry && settings.retries > 0 && request.timeoutMs === settings.timeoutMs) {
    const timeoutMs = timeoutFor(learned, change.host(address), suggestedFamily(address.url), request.timeoutMs);
    (request as { timeoutMs: number }).timeoutMs = timeoutMs;
  }
  const isFixed =
    plan.given['max-size'] !== undefined ||
    plan.given.preset !== undefined ||
    request.maxBytes !== settings.maxSizeBytes;
  const gate = isFixed ? undefined : new SizeGate(sink, learned, request.maxBytes);
  const ending = await requests.make(address.range, request, gate ?? sink, subjectOf(change, address));
  return gate?.explain(exchangeOf(ending)) ?? ending;
}
