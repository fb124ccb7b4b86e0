// Learns that an origin sends every URL to a twin: https for http, or with or without `www.`, the path kept.
// Invariant: an origin that has once served a page of its own is never skipped again.
import { inScope } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import type { Conclusion, Observation } from '../model/conclusion.js';
import { robotsKey } from '../model/keys.js';
import type { UrlRecord } from '../model/record.js';
import type { Habit, RobotsRow } from '../model/robots-row.js';

// One redirect can be a login page's. Three paths with none against them are a rule of the server.
const REDIRECTS_TO_LEARN = 3;
const FIRST_SPOT_CHECK = 100;

/** What asking would most likely give, or `undefined` where the server must be asked. */
export function inferRedirect(change: Change, record: UrlRecord, address: Address): Conclusion | undefined {
  const habit = change.read<RobotsRow>(robotsKey(address))?.habit;
  if (typeof habit !== 'object' || habit.redirects < REDIRECTS_TO_LEARN || record.result) return undefined;
  const isSpotCheck = habit.redirects >= FIRST_SPOT_CHECK && Number.isInteger(Math.log10(habit.redirects));
  if (isSpotCheck) return undefined;
  const redirectTo = habit.to + address.path;
  const reason = `Inferred, not asked for: ${address.origin} redirects its URLs to ${habit.to}.`;
  return {
    observation: { outcome: 'REDIRECTED', reason, redirectTo, inferred: true },
    mayPass: false,
    isSignpost: true,
  };
}

/** Learns from a URL's new result, and takes back the inferred redirect that it may disprove. */
export function noteHabit(change: Change, address: Address, before: UrlRecord, observation: Observation): void {
  const guessed = before.result?.inferred ? before.result.redirectTo : undefined;
  if (guessed !== undefined && guessed !== observation.redirectTo) {
    change.outbound.push({ url: guessed, withdrawnBy: before.url });
  }
  const row = change.read<RobotsRow>(robotsKey(address));
  if (row?.habit === 'serves') return;
  const habit = habitAfter(row?.habit, twinOriginOf(change, address, observation), observation);
  if (habit !== row?.habit) change.rows.set(robotsKey(address), { expiresAtMs: 0, ...row, habit });
}

function habitAfter(habit: Exclude<Habit, 'serves'> | undefined, to: string | undefined, { status }: Observation) {
  if (status !== undefined && status < 300) return 'serves';
  return to === undefined ? habit : { to, redirects: (habit?.to === to ? habit.redirects : 0) + 1 };
}

function twinOriginOf({ rules }: Change, address: Address, { redirectTo }: Observation): string | undefined {
  const target = redirectTo === undefined ? undefined : rules.urls.parse(redirectTo);
  if (!target || target.origin === address.origin || target.path !== address.path) return undefined;
  const isDowngrade = address.origin.startsWith('https:') && target.origin.startsWith('http:');
  const isTwin = target.host === address.host || inScope('host', address, target);
  return isTwin && !isDowngrade ? target.origin : undefined;
}
