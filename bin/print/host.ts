import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Host } from '../../proto/generated/shoal/v1/reader.js';
import { isoTime } from '../../src/base/units.js';
import { stateOf } from './status.js';

/** A shard knows whether a host's turn has come, but not whether the crawl is there to take it. */
export function hostDuring(status: Status, host: Host): Host {
  if (status.state === 'running' || !['ready', 'resting'].includes(host.state)) return host;
  return { ...host, state: 'waiting', reason: `The crawl is ${stateOf(status)}.`, nextAtMs: undefined };
}

export const hostJson = (host: Host): Record<string, unknown> => ({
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
});
