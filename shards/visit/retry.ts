// Whether a failed URL is asked for again, and when.
import type { Exchange } from '../../src/ports/fetcher.js';
import type { Settings } from '../../src/settings/settings.js';
import { isEndless } from '../learning/lessons.js';
import { isOpen, retryAtMs } from '../model/circuit-breaker.js';
import type { Conclusion } from '../model/conclusion.js';
import type { HostFacts } from '../model/host-row.js';
import type { UrlRecord } from '../model/record.js';
import { backOffMs } from '../policy/pace.js';

type Retry = NonNullable<UrlRecord['retry']>;

export const attemptNumber = ({ retry }: UrlRecord): number => (retry?.attempts ?? 0) + 1;

/** A request under an open circuit breaker tests the host, and costs the URL none of its retries. */
export const isTrial = (host: HostFacts, { retries }: Settings): boolean => isOpen(host.sickness) && retries > 0;

export function willRetry(
  record: UrlRecord,
  { mayPass }: Conclusion,
  exchange: Exchange | undefined,
  isTrial: boolean,
  settings: Settings,
): boolean {
  if (!mayPass || (exchange && isEndless(exchange, settings.timeoutMs))) return false;
  return isTrial || attemptNumber(record) <= settings.retries;
}

export function nextRetry(
  record: UrlRecord,
  reason: Retry['reason'],
  isTrial: boolean,
  host: HostFacts,
  nowMs: number,
): Retry {
  const attempts = attemptNumber(record);
  return {
    attempts: isTrial ? attempts - 1 : attempts,
    atMs: retryAtMs(host.sickness, nowMs + backOffMs(attempts)),
    reason,
  };
}
