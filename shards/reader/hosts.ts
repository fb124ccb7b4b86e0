// What a shard has learned of each host, and why the host waits.
import type { Host, HostBatch, HostQuery } from '../../proto/generated/shoal/v1/reader.js';
import type { HostActivity } from '../../src/ports/host-turns.js';
import { END, type Store, scanAll } from '../../src/ports/store.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import { timeoutFor } from '../learning/limits.js';
import { type HostRow, queuedOf } from '../model/host-row.js';
import { rangePrefix } from '../model/keys.js';
import type { Learned } from '../model/meta.js';
import type { RobotsRow } from '../model/robots-row.js';
import { readMeta } from '../store/read-meta.js';
import { broadStateOf, type HostState, type RobotsNews, stateOf } from './host-state.js';
import { laterKey, rangesFrom, startAfter } from './page-filter.js';

const BATCH_SIZE = 256;
// A host has a robots.txt for each scheme and port.
const MAX_ORIGINS = 8;

/** Hosts are listed in the order of these. */
export const hostSortKey = (host: string): string => `${rangePrefix(rangeOf(siteOf(host)))}h${host}`;

/** Hosts that were only linked to, and never wanted, are left out. */
export async function* listHosts(
  store: Store,
  { timeoutMs, after }: HostQuery,
  activityOf?: (host: string) => HostActivity | undefined,
): AsyncIterable<HostBatch> {
  const learned = (await readMeta(store, "this shard's folder"))?.learned;
  const start = startAfter(after);
  for await (const range of rangesFrom(store, start, rangePrefix)) {
    for await (const rows of scanAll(store, laterKey(start, `${range}h`), `${range}h${END}`, BATCH_SIZE)) {
      const hosts: Host[] = [];
      for (const [key, text] of rows) {
        const [host, row] = [key.slice(5), JSON.parse(text) as HostRow];
        const activity = activityOf?.(host);
        const isWanted = row.endedAtMs !== undefined || row.pages > 0 || queuedOf(row) > 0 || row.seeds || activity;
        if (!isWanted) continue;
        const nowMs = Date.now();
        const plain = stateOf(row, {}, activity, nowMs);
        // Only these can have their cause in robots.txt, which spares the rest a read.
        const needsRobots = plain.waitsFor === 'delay' || (queuedOf(row) === 0 && !row.isProven);
        const state = needsRobots ? stateOf(row, await robotsNews(store, `${range}r${host} `), activity, nowMs) : plain;
        hosts.push(hostOf(host, row, state, learned, timeoutMs));
      }
      yield { hosts };
    }
  }
}

async function robotsNews(store: Store, prefix: string): Promise<RobotsNews> {
  const rows = (await store.scan(prefix, prefix + END, MAX_ORIGINS)).map(([, text]) => JSON.parse(text) as RobotsRow);
  const delaysMs = rows.flatMap((row) => ('robots' in row ? (row.robots.crawlDelayMs ?? 0) : []));
  if (delaysMs.length > 0) return { crawlDelayMs: Math.max(...delaysMs) };
  return { failure: rows.find((row) => 'refusal' in row)?.refusal };
}

function hostOf(host: string, row: HostRow, state: HostState, learned: Learned | undefined, ceilingMs: number): Host {
  return {
    host,
    ...state,
    state: broadStateOf(state),
    pages: row.pages,
    queued: queuedOf(row),
    responseMs: row.times?.[1],
    timeoutMs: learned ? timeoutFor(learned, row, 'html', ceilingMs) : ceilingMs,
    addressRange: row.addressRange,
    faults: { timeouts: 0, serverErrors: 0, rateLimits: 0, connectionErrors: 0, ...row.faults },
    disturbed: row.disturbed ?? 0,
  };
}
