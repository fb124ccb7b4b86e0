// What a shard has learned of each host, and why the host waits.
import type { Host, HostBatch, HostQuery } from '../../proto/generated/shoal/v1/reader.js';
import { END, type Store, scanAll } from '../../src/ports/store.js';
import { worded } from '../../src/reasons/reason.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import { timeoutFor } from '../learning/limits.js';
import { type HostRow, queuedOf } from '../model/host-row.js';
import { rangePrefix } from '../model/keys.js';
import type { Learned } from '../model/meta.js';
import { readMeta } from '../store/read-meta.js';
import { laterKey, rangesFrom, startAfter } from './page-filter.js';

const BATCH_SIZE = 256;

/** Hosts are listed in the order of these. */
export const hostSortKey = (host: string): string => `${rangePrefix(rangeOf(siteOf(host)))}h${host}`;

/** Hosts that were only linked to, and never wanted, are left out. */
export async function* listHosts(store: Store, { timeoutMs, after }: HostQuery): AsyncIterable<HostBatch> {
  const learned = (await readMeta(store, "this shard's folder"))?.learned;
  const start = startAfter(after);
  for await (const range of rangesFrom(store, start, rangePrefix)) {
    for await (const rows of scanAll(store, laterKey(start, `${range}h`), `${range}h${END}`, BATCH_SIZE)) {
      const hosts = rows.flatMap(([key, text]) => {
        const row = JSON.parse(text) as HostRow;
        const isWanted = row.endedAtMs !== undefined || row.pages > 0 || queuedOf(row) > 0;
        return isWanted ? [hostOf(key.slice(5), row, learned, timeoutMs, Date.now())] : [];
      });
      yield { hosts };
    }
  }
}

function hostOf(host: string, row: HostRow, learned: Learned | undefined, ceilingMs: number, nowMs: number): Host {
  const queued = queuedOf(row);
  const readyAtMs = Math.max(row.restUntilMs ?? 0, row.sickness?.untilMs ?? 0, row.dueAtMs ?? 0);
  const waits = queued > 0 && readyAtMs > nowMs;
  const [state, reason] = stateOf(row, queued, waits);
  return {
    host,
    state,
    reason,
    nextAtMs: waits ? readyAtMs : undefined,
    pages: row.pages,
    queued,
    responseMs: row.times?.[1],
    timeoutMs: learned ? timeoutFor(learned, row, 'html', ceilingMs) : ceilingMs,
    addressRange: row.addressRange,
    faults: { timeouts: 0, serverErrors: 0, rateLimits: 0, connectionErrors: 0, ...row.faults },
    disturbed: row.disturbed ?? 0,
  };
}

function stateOf({ sickness, lanes }: HostRow, queued: number, waits: boolean): [state: string, reason?: string] {
  const cause = sickness && worded(sickness.cause);
  if (sickness?.givenUpIn !== undefined) return ['given-up', `It kept failing. ${cause}`];
  if (queued === 0) return ['done', sickness && `Its last request failed. ${cause}`];
  if (sickness?.parks) return ['parked', `It keeps failing, and will be tried with one request. ${cause}`];
  if (sickness) return ['slowed', `Its last request failed. ${cause}`];
  if (!waits) return ['ready'];
  return ['resting', queued === lanes.later?.count ? 'Its URLs wait to be tried again.' : 'It rests between requests.'];
}
