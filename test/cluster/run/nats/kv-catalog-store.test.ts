import { randomBytes } from 'node:crypto';
import test, { type ExecutionContext } from 'ava';
import { connect } from 'nats';
import { type CatalogState, newState } from '../../../../cluster/catalog/state.js';
import { FileCatalogStore } from '../../../../cluster/directory/file-catalog-store.js';
import { Bucket } from '../../../../cluster/run/nats/bucket.js';
import { NatsCatalogBus, NatsShardBus } from '../../../../cluster/run/nats/bus.js';
import { connectNats } from '../../../../cluster/run/nats/connection.js';
import { KvCatalogStore } from '../../../../cluster/run/nats/kv-catalog-store.js';
import { CopiedStore } from '../../../../cluster/run/nodes/copied-store.js';
import type { Heartbeat, Lease } from '../../../../src/rpc/membership.js';
import { startNats, TOKEN } from '../../../support/nats-server.js';
import { scratchDir } from '../../../support/scratch.js';
import { until } from '../../../support/shoal.js';

const blank = newState('crawl-a', '1', 0);
const connectTo = (address: string, token = TOKEN) =>
  connectNats({ servers: [address], token }, () => {}, new AbortController().signal);
/** Text that stays this long when it is compressed. */
const noise = (bytes: number) => randomBytes(bytes).toString('base64');
const withGiven = (given: Record<string, string>): CatalogState => ({ ...blank, plan: { ...blank.plan, given } });
const withSeeds = (batches: number): CatalogState => ({ ...blank, seeds: { ...blank.seeds, batches } });
const batchOf = (url: string) => ({ urls: [url], allowPrivate: false });

async function setUp(t: ExecutionContext) {
  const server = await startNats(t);
  const nats = await connectTo(server.address);
  t.teardown(() => nats.close());
  const bucket = await Bucket.create(nats);
  return { server, nats, bucket, store: new KvCatalogStore(bucket) };
}

test.serial('of two saves from one revision only one lands, and it outlives a kill of the server', async (t) => {
  const { server, bucket, store } = await setUp(t);
  t.is(await store.load(), undefined);
  t.is(await store.revision(), 0);
  let expected = 0;
  for (const round of ['first', 'second']) {
    const states = [withGiven({ round, by: 'a' }), withGiven({ round, by: 'b' })];
    const revisions = await Promise.all(states.map((state) => new KvCatalogStore(bucket).save(state, expected)));
    t.is(revisions.filter((revision) => revision !== undefined).length, 1);
    const winner = revisions.findIndex((revision) => revision !== undefined);
    expected = revisions[winner] as number;
    t.deepEqual(await store.load(), { state: states[winner], revision: expected });
  }
  await server.restart();
  await until(() => store.revision().catch(() => false));
  t.is(await store.revision(), expected);

  await store.save({ ...blank, format: 99 }, expected);
  await t.throwsAsync(store.load(), { code: 'NEWER_FORMAT' });
});

test.serial('a plan larger than a message is stored once, reaches a shard, and goes when replaced', async (t) => {
  const { nats, bucket, store } = await setUp(t);
  const state = withGiven({ 'block-list': noise(2_500_000) });
  const first = (await store.save(state, 0)) as number;
  const blobs = await bucket.blobsUnder('plan');
  const second = (await store.save({ ...state, paused: true }, first)) as number;
  t.deepEqual(await bucket.blobsUnder('plan'), blobs);
  t.true((await new KvCatalogStore(bucket).load())?.state.plan.given['block-list'] === state.plan.given['block-list']);

  const shardBus = new NatsShardBus(nats, 60_000);
  t.is(await shardBus.beat({} as Heartbeat), undefined);
  const catalogBus = new NatsCatalogBus(nats, { id: 'a', address: 'a:1' }, (plan) => store.blobOf(plan));
  catalogBus.onBeat(async () => ({ kind: 'lease', plan: state.plan }) as Lease);
  nats.publish('shoal.v1.beat', 'not JSON');
  const lease = (await shardBus.beat({} as Heartbeat)) as Lease;
  t.true(lease.plan?.given['block-list'] === state.plan.given['block-list']);

  await store.save(blank, second);
  t.deepEqual(await bucket.blobsUnder('plan'), [store.blobOf(blank.plan)?.key]);
});

test.serial('a batch of seeds is written once, whatever its size', async (t) => {
  const { store } = await setUp(t);
  const large = batchOf(`http://a.test/${noise(1_200_000)}`);
  t.true(await store.putSeeds(0, large));
  t.false(await store.putSeeds(0, batchOf('http://b.test/')));
  t.true((await store.getSeeds(0))?.urls[0] === large.urls[0]);
  t.is(await store.getSeeds(1), undefined);
});

test.serial('the copy fills a bucket that is empty or was set back, and then follows it', async (t) => {
  const { store, bucket } = await setUp(t);
  const folderWith = async (state: CatalogState) => {
    const folder = scratchDir(t);
    await new FileCatalogStore(folder).putSeeds(0, batchOf('http://a.test/'));
    await new FileCatalogStore(folder).save(state, 0);
    return folder;
  };
  const folder = await folderWith(withSeeds(1));
  const copied = await CopiedStore.open(bucket, folder);
  t.deepEqual(await store.getSeeds(0), batchOf('http://a.test/'));
  await copied.putSeeds(1, batchOf('http://b.test/'));
  await copied.save(withSeeds(2), await store.revision());
  t.deepEqual((await new FileCatalogStore(folder).load())?.state, withSeeds(2));
  t.deepEqual(await new FileCatalogStore(folder).getSeeds(1), batchOf('http://b.test/'));

  const behind = await folderWith(withSeeds(1));
  await (await CopiedStore.open(bucket, behind)).catchUp();
  t.deepEqual((await store.load())?.state, withSeeds(2));
  t.deepEqual(await new FileCatalogStore(behind).getSeeds(1), batchOf('http://b.test/'));

  await t.throwsAsync(CopiedStore.open(bucket, await folderWith({ ...blank, crawlId: 'b' })), { code: 'OTHER_CRAWL' });
  await t.throwsAsync(CopiedStore.open(bucket, await folderWith({ ...blank, epoch: 9 })), { code: 'STALE_BUCKET' });
  await CopiedStore.open(bucket, await folderWith({ ...blank, epoch: 9, leader: { id: 'catalog', address: '' } }));
  t.is((await store.load())?.state.epoch, 9);
});

test.serial('NATS refuses a connection without the token', async (t) => {
  const { address } = await startNats(t);
  await t.throwsAsync(connect({ servers: address }), { code: 'AUTHORIZATION_VIOLATION' });
  await t.throwsAsync(connectTo(address, 'another'), { code: 'UNAUTHENTICATED' });
});
