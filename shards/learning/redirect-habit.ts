// Learns that an origin sends every URL to a twin: https for http, or with or without `www.`, the path kept.
// Invariant: an origin that has once served a page of its own is never skipped again.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import type { Conclusion, Observation } from '../model/conclusion.js';
import type { UrlRecord } from '../model/record.js';
import type { Habit } from '../model/robots-row.js';
import type { Rules } from '../policy/rules.js';

// One redirect can be a login page's. Three paths with none against them are a rule of the server.
const REDIRECTS_TO_LEARN = 3;
const FIRST_SPOT_CHECK = 100;

/** What asking would most likely give, or `undefined` where the server must be asked. */
export function inferRedirect(habit: Habit | undefined, record: UrlRecord, address: Address): Conclusion | undefined {
  if (typeof habit !== 'object' || habit.redirects < REDIRECTS_TO_LEARN || record.result) return undefined;
  const isSpotCheck = habit.redirects >= FIRST_SPOT_CHECK && Number.isInteger(Math.log10(habit.redirects));
  if (isSpotCheck) return undefined;
  const redirectTo = habit.to + address.path;
  const reason = ['inferred-redirect', address.origin, habit.to] as const;
  return {
    observation: { outcome: 'REDIRECTED', reason, redirectTo, inferred: true },
    mayPass: false,
    isSignpost: true,
  };
}

/** The same object where the URL's new result teaches nothing. */
export function habitAfter(
  habit: Habit | undefined,
  address: Address,
  found: Observation,
  rules: Rules,
): Habit | undefined {
  if (habit === 'serves' || (found.status !== undefined && found.status < 300)) return 'serves';
  const to = twinOriginOf(address, found, rules);
  return to === undefined ? habit : { to, redirects: (habit?.to === to ? habit.redirects : 0) + 1 };
}

/** Takes back the inferred redirect that a new result disproves. */
export function withdrawals({ url, result }: UrlRecord, { redirectTo }: Observation): LinkOffer[] {
  const guessed = result?.inferred ? result.redirectTo : undefined;
  return guessed === undefined || guessed === redirectTo ? [] : [{ url: guessed, withdrawnBy: url }];
}

function twinOriginOf(address: Address, { redirectTo }: Observation, rules: Rules): string | undefined {
  const target = redirectTo === undefined ? undefined : rules.urls.parse(redirectTo);
  if (!target || target.origin === address.origin || target.path !== address.path) return undefined;
  const isDowngrade = address.origin.startsWith('https:') && target.origin.startsWith('http:');
  const isTwin = target.host === address.host || inScope('host', address, target);
  return isTwin && !isDowngrade ? target.origin : undefined;
}
