import type { Given } from './settings.js';

/** A shared server then gets no more than ten sites at the default --delay would bring it. */
const DEFAULT_ADDRESS_RATE = 10;

/** None under a --delay so short that it asks for more from one host than the default would allow its whole address. */
export function defaultAddressRate({ delay }: Given): number | undefined {
  return typeof delay === 'number' && delay < 1000 / DEFAULT_ADDRESS_RATE ? undefined : DEFAULT_ADDRESS_RATE;
}
