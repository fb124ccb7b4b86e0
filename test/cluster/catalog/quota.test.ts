import test from 'ava';
import { CatalogNode } from '../../../cluster/catalog/catalog.js';
import { DurableState } from '../../../cluster/catalog/durable-state.js';
import { HeartbeatTracker } from '../../../cluster/catalog/heartbeat-tracker.js';
import { freePages } from '../../../cluster/catalog/quota.js';
import { newState } from '../../../cluster/catalog/state.js';
import { configured } from '../../../cluster/catalog/steering.js';
import { LocalBus } from '../../../cluster/run/embedded/local-bus.js';

const LEASE_MS = 5000;
const state: any = { members: { a: { state: 'active' } }, retired: { pages: 0 } };
const beatOf = (beat: number, pageQuota: number): any => ({ id: 'a', disk: 'a-1', boot: 1, beat, pageQuota });

function newTracker() {
  const time = { ms: 0 };
  const clock = { nowMs: () => time.ms, monotonicMs: () => time.ms, after: () => () => {} };
  return { time, clock, tracker: new HeartbeatTracker(clock, LEASE_MS, false) };
}

test('a new catalog grants no pages on the word of a heartbeat that may be old', (t) => {
  const { tracker } = newTracker();
  tracker.hear(beatOf(1, 10), false);
  t.is(freePages(state, tracker, 100), undefined);
  tracker.hear(beatOf(9, 60), true);
  t.is(freePages(state, tracker, 100), 40);
});

test('a late heartbeat of a silent shard frees none of its quota', (t) => {
  const { tracker, time } = newTracker();
  tracker.hear(beatOf(9, 60), true);
  time.ms += 2 * LEASE_MS;
  tracker.hear(beatOf(1, 10), true);
  t.is(freePages(state, tracker, 100), 40);
});

test('when the limit is overdrawn, what a shard has spent is not given to another', async (t) => {
  const { clock } = newTracker();
  const blank = configured(newState('crawl', 'list', 0), { 'max-pages': 7 }, false);
  const store: any = { load: async () => undefined, save: async (_: unknown, revision: number) => revision + 1 };
  const bus = new LocalBus();
  const ports: any = { clock, bus, leaseMs: LEASE_MS, lostAfterMs: Infinity };
  await CatalogNode.open(await DurableState.open(store, blank), ports);
  let beats = 0;
  const grantTo = async (id: string, pageQuota: number, pages: number, wantsPages = false) => {
    const member = { id, address: id, disk: id, disks: [], suffixList: 'list', seenEpoch: 0, seenPlanVersion: 0 };
    const beat: any = { ...member, boot: 1, beat: ++beats, pageQuota, wantsPages, figures: { pages, bytes: 0 } };
    return ((await bus.beat(beat)) as any).pageQuota;
  };
  await grantTo('a', 6, 6);
  await grantTo('b', 1, 0);
  await grantTo('returned', 1, 1);
  await grantTo('b', 0, 0);
  t.is(await grantTo('a', 6, 6, true), 6);
});
