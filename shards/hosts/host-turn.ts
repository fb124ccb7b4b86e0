// What a host does about the URL at the head of its queue. Refusals come first, since they need no rest.
import type { Address } from '../../src/web/url/address.js';
import type { Permission } from '../frontier/robots.js';
import { givenUp } from '../model/circuit-breaker.js';
import type { HostRow } from '../model/host-row.js';
import type { Lane, Refusal } from '../model/record.js';
import { readyAtMs, restMs } from '../policy/pace.js';
import type { Rules } from '../policy/rules.js';

export type HostView = Readonly<{
  address: Address;
  lane: Lane;
  host: Readonly<HostRow>;
  /** Absent until robots.txt has been read. */
  permission: Permission | undefined;
  /** What the host's earlier answers say against this URL. */
  trap?: Refusal;
  rules: Rules;
  nowMs: number;
  takenOverAtMs: number;
  /** Open requests to this host that may yet count as pages. */
  openPages: number;
  hasQuota: boolean;
  /** It is a linked page, and would take the place of a seed that is yet to load. */
  yieldsToSeeds: boolean;
  /** The wait that our own network, or a probe of this host, calls for. */
  networkWaitMs: number;
}>;

/** Why a host cannot go on for now. */
export type Pause =
  | Readonly<{ kind: 'rest'; untilMs: number }>
  | Readonly<{ kind: 'robots'; origin: string }>
  | Readonly<{ kind: 'login'; site: string }>
  | Readonly<{ kind: 'quota' | 'seeds' | 'busy' | 'empty' }>;

export type Step = Pause | Readonly<{ kind: 'refuse'; refusal: Refusal }> | Readonly<{ kind: 'fetch' }>;

export function decide(view: HostView): Step {
  const { address, host, permission, rules } = view;
  if (view.trap) return { kind: 'refuse', refusal: view.trap };
  if (view.lane === 'page') {
    // An open request may be answered with a redirect, and then it leaves room for this one.
    if (host.pages + view.openPages >= (rules.settings.maxPagesPerHost ?? Infinity)) return { kind: 'busy' };
    if (!view.hasQuota) return { kind: 'quota' };
    if (view.yieldsToSeeds) return { kind: 'seeds' };
  }
  const refusal = permission?.refusal ?? givenUp(host.sickness, view.nowMs, rules.plan.sweepVersion);
  if (refusal) return { kind: 'refuse', refusal };
  if (!permission) return { kind: 'robots', origin: address.origin };

  const restedAtMs = readyAtMs(host, view.takenOverAtMs, restMs(address.host, permission.crawlDelayMs, rules.settings));
  const untilMs = Math.max(restedAtMs, host.sickness?.untilMs ?? 0, view.nowMs + view.networkWaitMs);
  return view.nowMs < untilMs ? { kind: 'rest', untilMs } : { kind: 'fetch' };
}
