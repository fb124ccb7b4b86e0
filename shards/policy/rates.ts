// The rates that a shard keeps across its hosts. A single host's pace is in pace.ts.
import type { Rates } from '../../src/fetch/turnstile.js';
import { defaultAddressRate } from '../../src/settings/address-rate.js';
import type { Given } from '../../src/settings/settings.js';
import { NO_LIMIT } from '../../src/settings/table.js';
import type { Frontier } from '../frontier/frontier.js';
import { hostKey } from '../store/keys.js';

export function ratesOf(given: Given): Rates {
  const said = (name: string): number | undefined => (given[name] ?? undefined) as number | undefined;
  const typed = said('address-rate');
  const limit = typed === NO_LIMIT ? undefined : typed;
  return {
    address: typed === undefined ? defaultAddressRate(given) : limit,
    loopbackAddress: limit,
    requests: said('max-rate'),
    bytes: said('max-bandwidth'),
  };
}

/** Rests the host of a request that was turned away, so that it gives up its place until its turn is near. */
export function sendAway(frontier: Frontier, url: string, untilMs: number): Promise<void> {
  const address = frontier.rules.addressOf(url);
  return frontier.change([hostKey(address)], (change) => {
    if (!frontier.tenure.holds(address.range)) return;
    const host = change.editHost(address);
    host.restUntilMs = Math.max(host.restUntilMs ?? 0, untilMs);
    // The visit is about to count it as a request that was given up, but it was never made.
    change.meta.spent.requests--;
  });
}
