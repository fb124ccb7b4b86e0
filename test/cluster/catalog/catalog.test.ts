import test from 'ava';
import { CatalogNode } from '../../../cluster/catalog/catalog.js';
import { DurableState } from '../../../cluster/catalog/durable-state.js';
import { type CatalogStore, newState } from '../../../cluster/catalog/state.js';
import { FileCatalogStore } from '../../../cluster/directory/file-catalog-store.js';
import { figuresOf, newMeta } from '../../../shards/model/meta.js';
import { systemClock } from '../../../src/ports/clock.js';
import type { Heartbeat, HeartbeatReply } from '../../../src/rpc/membership.js';
import { scratchDir } from '../../support/scratch.js';

const IDS = Array.from({ length: 10 }, (_, at) => `shard-${at}`);

const beatOf = (id: string, beat: number): Heartbeat => ({
  ...{ id, beat, address: id, disk: id, disks: [id], suffixList: 'list', boot: 1, commits: 0, round: 0, released: [] },
  ...{ epoch: 0, planVersion: 0, seenEpoch: 0, seenPlanVersion: 0, pageQuota: 0 },
  ...{ working: true, waiting: true, wantsPages: false, figures: figuresOf(newMeta(1, id)) },
});

test('heartbeats share a confirmation, but never one that was asked for before they came', async (t) => {
  const store: CatalogStore = new FileCatalogStore(scratchDir(t));
  let answer = async (_beat: Heartbeat): Promise<HeartbeatReply | undefined> => undefined;
  const node = await CatalogNode.open(await DurableState.open(store, newState('crawl', 'list', 0)), {
    clock: systemClock,
    bus: { onBeat: (listener) => (answer = listener), nudge() {} },
    peer: () => t.fail('There are no seeds to deliver'),
    leaseMs: 1000,
    lostAfterMs: 3_600_000,
    leader: { id: 'catalog', address: 'here' },
  });
  t.teardown(() => node.stop());
  const round = (beat: number) => Promise.all(IDS.map(async (id) => (await answer(beatOf(id, beat)))?.kind));
  await round(1);

  // Another catalog takes over just after the store has answered, and then a heartbeat comes.
  const revision = await store.revision();
  let asked = 0;
  let late: Promise<HeartbeatReply | undefined> | undefined;
  store.revision = async () => {
    late ??= answer(beatOf('shard-0', 3));
    return revision + asked++;
  };
  t.deepEqual(new Set(await round(2)), new Set(['lease']));
  t.is(await late, undefined);
  t.is(asked, 2);
});
