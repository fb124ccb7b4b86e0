// Whoever gives a seed again has probably mended something, so its host is asked anew, however it failed before.
import type { Address } from '../../src/web/url/address.js';
import { robotsKey } from '../model/keys.js';
import type { RobotsRow } from '../model/robots-row.js';
import type { Change } from './change.js';

// No plan has this version, so to every plan the host was given up under an earlier one. A Retry-After still holds.
const EARLIER_SWEEP = 0;

/** Says whether the host's refusals must be judged again. The transaction must have named its robots.txt. */
export function forgive(change: Change, address: Address): boolean {
  const robots = change.read<RobotsRow>(robotsKey(address));
  const wasUnreachable = robots !== undefined && 'refusal' in robots;
  if (wasUnreachable) change.rows.set(robotsKey(address), { ...robots, expiresAtMs: 0 });
  const { sickness, refused } = change.host(address);
  const wasGivenUp = sickness?.givenUpIn !== undefined;
  if (wasGivenUp) change.editHost(address).sickness = { ...sickness, givenUpIn: EARLIER_SWEEP };
  return (wasUnreachable || wasGivenUp) && refused > 0;
}
