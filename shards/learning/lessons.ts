// What a shard takes from each exchange: into the host's row, and into the figures that all its hosts share.
import type { Exchange } from '../../src/ports/fetcher.js';
import type { Reason } from '../../src/reasons/reason.js';
import type { Family } from '../../src/web/http/family.js';
import { retryAfterMs } from '../../src/web/http/retry-after.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { afterFault, type Circumstances, type Fault } from '../model/circuit-breaker.js';
import { type HostRow, queuedOf } from '../model/host-row.js';
import type { Learned } from '../model/meta.js';
import { addressRangeOf, withTime } from '../model/response-times.js';
import { countSize } from '../model/sizes.js';
import { mayPass } from '../policy/pace.js';

/** `disturbed` says that our own network or process held it up, so its timings say nothing of the server. */
export type Observed = Exchange & { disturbed?: true };

// They are written with every commit. At the limit the oldest is forgotten.
const MAX_ADDRESS_RANGES = 128;
// A body that got this far was flowing, not stalled.
const FLOWING_BYTES = 64 * 1024;

export function learn(
  change: Change,
  address: Address,
  exchange: Observed,
  request: Circumstances['request'],
  family: Family | undefined,
  nowMs: number,
): void {
  const host = change.editHost(address);
  const fault = faultOf(exchange, nowMs);
  if (fault) {
    host.faults = { ...host.faults, [fault.kind]: (host.faults?.[fault.kind] ?? 0) + 1 };
    const { settings, plan } = change.rules;
    host.sickness = afterFault(host.sickness, fault, {
      nowMs,
      request,
      isProven: host.isProven === true,
      queued: queuedOf(host),
      retries: settings.retries,
      sweepVersion: plan.sweepVersion,
    });
    if (host.sickness.givenUpIn === undefined)
      host.restUntilMs = Math.max(host.restUntilMs ?? 0, nowMs + fault.askedMs);
    return;
  }
  const { response } = exchange;
  if (!response) return;
  if (request !== 'robots') host.isProven = true;
  if (host.sickness && (request !== 'robots' || host.sickness.strikes === 0)) host.sickness = undefined;

  const { learned } = change;
  const type = response.head.status === 200 ? family : undefined;
  if (type && (response.cut === undefined || response.cut === 'length')) {
    learned.sizes[type] ??= [];
    countSize(learned.sizes[type], response.cut ? Number.POSITIVE_INFINITY : response.decodedBytes);
  }
  if (exchange.disturbed) host.disturbed = (host.disturbed ?? 0) + 1;
  else learnTime(learned, host, exchange, response.cut ? undefined : type);
}

function learnTime(learned: Learned, host: HostRow, { timings, address }: Exchange, type: Family | undefined): void {
  const tookMs = timings.dnsMs + timings.connectMs + timings.tlsMs + timings.waitMs + timings.receiveMs;
  host.times = withTime(host.times, tookMs);
  if (type) learned.timesByType[type] = withTime(learned.timesByType[type], tookMs);
  if (address === undefined) return;
  const ranges = learned.timesByAddressRange;
  host.addressRange = addressRangeOf(address);
  const known = ranges[host.addressRange];
  ranges[host.addressRange] = withTime(known, tookMs);
  const names = known ? undefined : Object.keys(ranges);
  if (names && names.length > MAX_ADDRESS_RANGES) delete ranges[names[0] as string];
}

/** The body flowed until --timeout itself cut it, give or take a timer's error. Asking again would end the same way. */
export function isEndless({ response, failure, timings }: Exchange, ceilingMs: number): boolean {
  if (failure?.code !== 'TIMEOUT' || (response?.decodedBytes ?? 0) <= FLOWING_BYTES) return false;
  return Object.values(timings).reduce((sum, ms) => sum + ms) > 0.9 * ceilingMs;
}

/** Only what may pass speaks of the server's health. An endless body does not: the server is answering. */
function faultOf({ response, failure }: Exchange, nowMs: number): Fault | undefined {
  if (response && mayPass(response.head.status)) {
    const { status, headers } = response.head;
    const askedMs = retryAfterMs(headers, nowMs) ?? 0;
    const cause: Reason = askedMs > 0 ? ['retry-after', status] : ['http-status', status, ''];
    return { kind: status === 429 ? 'rateLimits' : 'serverErrors', outcome: 'HTTP_ERROR', cause, status, askedMs };
  }
  if (!failure?.mayPass || (response?.decodedBytes ?? 0) > FLOWING_BYTES) return undefined;
  const kind = failure.code === 'TIMEOUT' ? 'timeouts' : 'connectionErrors';
  return { kind, outcome: failure.code, cause: failure.reason, askedMs: 0 };
}
