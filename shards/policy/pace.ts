// Invariant: after a request ends, its host rests for at least --delay. The host can lengthen that, never shorten it.
import type { Settings } from '../../src/settings/settings.js';
import { isLoopbackHost } from '../../src/web/url/site.js';
import type { HostFacts } from '../model/host-row.js';

const FIRST_BACK_OFF_MS = 1000;
const MAX_BACK_OFF_MS = 60_000;

export function restMs(host: string, crawlDelayMs: number | undefined, settings: Settings): number {
  const wantedMs = Math.max(isLoopbackHost(host) ? settings.loopbackDelayMs : settings.delayMs, crawlDelayMs ?? 0);
  // The clock drops fractions of a millisecond, which must not come out of the rest.
  return wantedMs > 0 ? wantedMs + 1 : 0;
}

/** `takenOverAtMs` stands for a request that a crashed or former holder may have made and not recorded. */
export function readyAtMs(host: HostFacts, takenOverAtMs: number, restMs: number): number {
  return Math.max(host.restUntilMs ?? 0, Math.max(host.endedAtMs ?? 0, takenOverAtMs) + restMs);
}

/** How long to wait after the given number of failed attempts. */
export function backOffMs(attempts: number): number {
  return Math.min(FIRST_BACK_OFF_MS * 2 ** (attempts - 1), MAX_BACK_OFF_MS);
}

/** Statuses that speak of the moment and not of the URL. 501 and 505 say that the server never will. */
export function mayPass(status: number): boolean {
  return status === 408 || status === 429 || (status >= 500 && status <= 599 && status !== 501 && status !== 505);
}
