// The rates that a shard keeps across its hosts. A single host's pace is in pace.ts.
import type { Rates } from '../../src/net/fetch/rate-limiter.js';
import { defaultAddressRate } from '../../src/settings/address-rate.js';
import type { Given } from '../../src/settings/settings.js';
import { NO_LIMIT } from '../../src/settings/table.js';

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
