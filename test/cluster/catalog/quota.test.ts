import test from 'ava';
import { CatalogNode } from '../../../cluster/catalog/catalog.js';
import { freePages } from '../../../cluster/catalog/quota.js';
import { Register } from '../../../cluster/catalog/register.js';
import { Roll } from '../../../cluster/catalog/roll.js';
import { newState } from '../../../cluster/catalog/state.js';
import { configured } from '../../../cluster/catalog/steering.js';
import { LocalBus } from '../../../cluster/run/embedded/local-bus.js';

const LEASE_MS = 5000;
const state: any = { members: { a: { state: 'active' } }, retired: { pages: 0 } };
const beatOf = (beat: number, pageQuota: number): any => ({ id: 'a', disk: 'a-1', boot: 1, beat, pageQuota });

function newRoll() {
  const time = { ms: 0 };
  const clock = { nowMs: () => time.ms, monotonicMs: () => time.ms, after: () => () => {} };
  return { time, clock, roll: new Roll(clock, LEASE_MS, false) };
}

test('a new catalog grants no pages on the word of a heartbeat that may be old', (t) => {
  const { roll } = newRoll();
  roll.hear(beatOf(1, 10), false);
  t.is(freePages(state, roll, 100), undefined);
  roll.hear(beatOf(9, 60), true);
  t.is(freePages(state, roll, 100), 40);
});

test('a late heartbeat of a silent shard frees none of its quota', (t) => {
  const { roll, time } = newRoll();
  roll.hear(beatOf(9, 60), true);
  time.ms += 2 * LEASE_MS;
  roll.hear(beatOf(1, 10), true);
  t.is(freePages(state, roll, 100), 40);
});

test('when the limit is overdrawn, what a shard has spent is not given to another', async (t) => {
  const { clock } = newRoll();
  const blank = configured(newState('crawl', 'list', 0), { 'max-pages': 7 }, false);
  const store: any = { load: async () => undefined, save: async (_: unknown, revision: number) => revision + 1 };
  const bus = new LocalBus();
  const ports: any = { clock, bus, leaseMs: LEASE_MS, lostAfterMs: Infinity };
  await CatalogNode.open(await Register.open(store, blank), ports);
  let beats = 0;
  const grantTo = async (id: string, pageQuota: number, pages: number, wantsPages = false) => {
    const place = { id, address: id, disk: id, disks: [], suffixList: 'list', seenEpoch: 0, seenPlanVersion: 0 };
    const beat: any = { ...place, boot: 1, beat: ++beats, pageQuota, wantsPages, figures: { pages, bytes: 0 } };
    return ((await bus.beat(beat)) as any).pageQuota;
  };
  await grantTo('a', 6, 6);
  await grantTo('b', 1, 0);
  await grantTo('returned', 1, 1);
  await grantTo('b', 0, 0);
  t.is(await grantTo('a', 6, 6, true), 6);
});
