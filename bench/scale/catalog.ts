// A real catalog and nats-server under many heartbeats. The shards are stand-ins: they crawl nothing, but each has
// a connection of its own, joins, takes its ranges and reports as a busy shard does.
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMoving } from '../../cluster/catalog/moves.js';
import { findNatsServer } from '../../cluster/run/launcher/nats-server.js';
import { NatsShardBus } from '../../cluster/run/nats/bus.js';
import { connectNats } from '../../cluster/run/nats/connection.js';
import type { RangeMap } from '../../proto/generated/shoal/v1/catalog.js';
import { HEARTBEAT_MS, type Heartbeat } from '../../src/rpc/membership.js';
import { SUFFIX_LIST_VERSION } from '../../src/web/url/site.js';
import { interruption, Program } from './program.js';
import { printTable } from './table.js';

const NATS_PORT = '4222';
const WARM_UP_MS = 10_000;

type Tally = { leases: number; missed: number; map?: RangeMap };

export async function measureCatalog(shards: number, seconds: number, folder: string): Promise<void> {
  const [dir, store, tokenFile] = [join(folder, 'catalog'), join(folder, 'nats'), join(folder, 'token')];
  for (const path of [dir, store]) rmSync(path, { recursive: true, force: true });
  const token = randomUUID();
  writeFileSync(tokenFile, token, { mode: 0o600 });
  const nats = new Program(findNatsServer(), [
    '-a',
    '127.0.0.1',
    '-p',
    NATS_PORT,
    '--auth',
    token,
    '-js',
    '-sd',
    store,
  ]);
  const catalog = Program.shoal('catalog', '--dir', dir, '--token-file', tokenFile);

  const tally: Tally = { leases: 0, missed: 0 };
  const ending = new AbortController();
  const standIns = Array.from({ length: shards }, (_, at) => standIn(at, shards, token, tally, ending.signal));
  while ((tally.map?.shards.length !== shards || tally.map.ranges.some(isMoving)) && !interruption.signal.aborted) {
    nats.check();
    catalog.check();
    await sleep(250);
  }
  const joinSeconds = catalog.seconds;
  console.error(`catalog: ${shards} shards have their ranges after ${Math.round(joinSeconds)} s`);
  await sleep(WARM_UP_MS);

  const read = () => ({ ...tally, catalog: catalog.usage(), nats: nats.usage() });
  const from = read();
  await sleep(seconds * 1000);
  const to = read();
  catalog.check();
  ending.abort();
  await Promise.all(standIns);
  await catalog.stop();
  await nats.stop();

  const percent = (name: 'catalog' | 'nats') => (to[name].cpuMs - from[name].cpuMs) / seconds / 10;
  const beats = [(to.leases - from.leases) / seconds, to.missed - from.missed];
  printTable(
    `catalog: over ${seconds} s, with stand-ins that send real heartbeats and crawl nothing`,
    ['Shards', 'Joined in, s', 'Leases a second', 'Missed', 'Catalog, % of a core', 'NATS, %', 'Catalog, peak MB'],
    [[shards, joinSeconds, ...beats, percent('catalog'), percent('nats'), to.catalog.peakMb]],
  );
}

async function standIn(at: number, count: number, token: string, tally: Tally, signal: AbortSignal): Promise<void> {
  const connection = await connectNats({ servers: [`127.0.0.1:${NATS_PORT}`], token }, () => {}, signal);
  const bus = new NatsShardBus(connection, 2 * HEARTBEAT_MS);
  let beat = firstBeat(`shard-${at + 1}`, `127.0.0.1:${10_000 + at}`);
  while (!signal.aborted) {
    // Spread evenly, so that each heartbeat wakes the catalog by itself. That is the dearest case.
    await sleep(HEARTBEAT_MS - ((performance.now() + (at * HEARTBEAT_MS) / count) % HEARTBEAT_MS) + 2);
    beat = { ...beat, beat: beat.beat + 1, commits: beat.commits + 4 };
    const lease = await bus.beat(beat);
    if (lease?.kind !== 'lease') {
      tally.missed++;
      continue;
    }
    tally.leases++;
    const { crawlId, round, map, plan } = lease;
    beat = { ...beat, crawlId, round };
    if (plan) beat = { ...beat, planVersion: plan.version, seenPlanVersion: plan.version };
    if (!map) continue;
    if (map.epoch > (tally.map?.epoch ?? 0)) tally.map = map;
    const { id } = beat;
    const released = map.ranges.flatMap(({ holder, target }, range) => (holder === id && target !== id ? range : []));
    beat = { ...beat, epoch: map.epoch, seenEpoch: map.epoch, released };
  }
  await connection.close();
}

function firstBeat(id: string, address: string): Heartbeat {
  const disk = `${id}-${randomUUID().slice(0, 8)}`;
  return {
    ...{ id, address, disk, disks: [disk], suffixList: SUFFIX_LIST_VERSION, beat: 0, boot: 1, commits: 0, round: 0 },
    ...{ epoch: 0, planVersion: 0, seenEpoch: 0, seenPlanVersion: 0, released: [], strays: [] },
    ...{ working: true, waiting: true, pageQuota: 0, wantsPages: false },
    figures: {
      byOutcome: { FETCHED: 1e6, QUEUED: 9e6, REDIRECTED: 9e4, HTTP_ERROR: 5e4, TIMEOUT: 900, ROBOTS_DISALLOWED: 7e4 },
      byStatus: { 200: 1e6, 301: 6e4, 302: 3e4, 403: 9e3, 404: 4e4, 500: 500, 503: 500 },
      openRequests: { dns: 5, connect: 20, tls: 30, wait: 200, receive: 45 },
      ...{ seedsFetched: 500, unrecorded: 0, outbox: 2000, pages: 1e6, bytes: 1e10, rate: 400 },
      ...{ pid: process.pid, memoryBytes: 5e8, diskBytes: 2e10, freeBytes: 1e12 },
    },
  };
}
