// A host as the commands and the API both give it. Its shard knows neither the crawl's state nor the policy's name.
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Host } from '../../proto/generated/shoal/v1/reader.js';
import { isoTime } from '../../src/base/units.js';
import type { Client } from './client.js';
import { stateOf } from './status.js';

export const HOST_CONDITIONS = 'ready asking resting held waiting slowed parked given-up failed blocked done'.split(
  ' ',
);

export type ShownHost = Host & Readonly<{ blockedBy?: string; action?: 'block' | 'unblock' | 'retry' }>;

// Any host has a request open now and then. Only one that takes this long is worth giving up.
const HANGS_AFTER_MS = 5000;

export async function hostShower(client: Client): Promise<(host: Host) => ShownHost> {
  const [status, { policies }] = await Promise.all([client.status(), client.catalog.getSettings({})]);
  const policyOf = new Map(policies.map(({ host, policy }) => [host, policy]));
  return (host) => {
    const shown = during(status, host);
    const subject = subjectsFor(host.host).find((each) => policyOf.has(each));
    if (subject !== undefined && policyOf.get(subject) === 'block') {
      const reason = subject === host.host ? 'You have blocked it.' : `You have blocked ${subject}.`;
      return { ...idle(shown, 'blocked', reason), blockedBy: subject, action: 'unblock' };
    }
    return { ...shown, action: actionFor(shown, Date.now()) };
  };
}

/** What a policy may call the host, the most specific first. */
function subjectsFor(written: string): string[] {
  const labels = written.replace(/\.$/, '').split('.');
  return [written, labels.join('.'), ...labels.map((_, at) => `*.${labels.slice(at).join('.')}`)];
}

function idle(host: Host, condition: string, reason: string): Host {
  return { ...host, condition, reason, waitsFor: undefined, sinceMs: undefined, nextAtMs: undefined };
}

function during(status: Status, host: Host): Host {
  if (status.state === 'running' || !['ready', 'resting'].includes(host.state)) return host;
  return { ...idle(host, 'waiting', `The crawl is ${stateOf(status)}.`), state: 'waiting', waitsFor: 'resume' };
}

function actionFor({ condition, waitsFor, sinceMs = Infinity }: Host, nowMs: number): ShownHost['action'] {
  if (condition === 'given-up' || condition === 'failed') return 'retry';
  const hangs = waitsFor === 'answer' && nowMs - sinceMs >= HANGS_AFTER_MS;
  return hangs || waitsFor === 'recovery' || waitsFor === 'crawl-delay' ? 'block' : undefined;
}

export const waitedMsOf = ({ waitsFor, sinceMs }: Host): number | undefined =>
  waitsFor === undefined || sinceMs === undefined ? undefined : Math.max(0, Date.now() - sinceMs);

export const hostJson = (host: ShownHost) => ({
  host: host.host,
  state: host.state,
  reason: host.reason ?? null,
  nextAt: host.nextAtMs === undefined ? null : isoTime(host.nextAtMs),
  pages: host.pages,
  queued: host.queued,
  responseMs: host.responseMs ?? null,
  timeoutMs: host.timeoutMs,
  addressRange: host.addressRange ?? null,
  faults: host.faults,
  disturbed: host.disturbed,
  condition: host.condition,
  waitsFor: host.waitsFor ?? null,
  since: host.sinceMs === undefined ? null : isoTime(host.sinceMs),
  waitedMs: waitedMsOf(host) ?? null,
  action: host.action ?? null,
  blockedBy: host.blockedBy ?? null,
});

export const faultsOf = ({ faults }: Host): number => Object.values(faults).reduce((sum, count) => sum + count, 0);
