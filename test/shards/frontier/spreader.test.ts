import { setImmediate as settle } from 'node:timers/promises';
import test, { type ExecutionContext } from 'ava';
import { Frontier } from '../../../shards/frontier/frontier.js';
import { BUDGET_BYTES, LinkBudget } from '../../../shards/frontier/link-budget.js';
import { Outbox } from '../../../shards/frontier/outbox.js';
import { RangeOwnership } from '../../../shards/frontier/range-ownership.js';
import { Spreader } from '../../../shards/frontier/spreader.js';
import { sweep } from '../../../shards/frontier/sweep.js';
import { hostKey, kindOfKey, linksKey, recordKey, TRUTH_END, TRUTH_START } from '../../../shards/model/keys.js';
import { newMeta } from '../../../shards/model/meta.js';
import type { StoredLinks, UrlRecord } from '../../../shards/model/record.js';
import { offersFrom } from '../../../shards/offers/offers.js';
import { readMeta } from '../../../shards/store/read-meta.js';
import { WriteBuffer } from '../../../shards/store/write-buffer.js';
import { Life } from '../../../src/base/life.js';
import { systemClock } from '../../../src/ports/clock.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { RANGE_COUNT } from '../../../src/web/url/site.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { MemoryStore } from '../../support/memory-store.js';
import { rulesOf } from '../policy/rules-of.js';

const HOME = 'http://a.test/';
const LINKS = 1000;
// Under this base a few links fill the budget, which keeps the tests quick.
const LONG_BASE = `/${'b'.repeat(6000)}/`;

const linksUnder = (base: string, count = LINKS): StoredLinks => ({
  base,
  links: Array.from({ length: count }, (_, at) => [`${at}`, 'anchor', '', '']),
});

/** A shard that holds the home page's range and no other, and fetches nothing. */
async function openShard(t: ExecutionContext, store = new MemoryStore()) {
  const life = new Life(systemClock, (error) => t.fail(`${error}`));
  const warc = new WarcWriter(new MemoryFiles(), { prefix: 'disk', info: {}, newUuid: () => 'id' });
  const meta = (await readMeta(store, 'a')) ?? newMeta(1, 'disk');
  const writeBuffer = new WriteBuffer(store, warc, meta, systemClock, (error) => life.fail(error));
  const plan = { rules: rulesOf({}) };
  const rules = () => plan.rules;
  const home = rules().addressOf(HOME);
  const ownership = new RangeOwnership('a', systemClock, undefined);
  const ranges = Array.from({ length: RANGE_COUNT }, (_, range) => (range === home.range ? 'a' : 'b'));
  ownership.adopt({ epoch: 1, shards: [], ranges: ranges.map((id) => ({ holder: id, target: id, generation: 1 })) });
  const ignore = () => undefined;
  const seen = { mostHeldBytes: 0, mayFetch: true };
  const budget = new LinkBudget(writeBuffer, systemClock);
  const parts = { life, clock: systemClock, writeBuffer, ownership, budget, rules };
  const frontier: Frontier = new Frontier(parts, {
    laneChanged: ignore,
    scheduleChanged: ignore,
    spreadChanged: (entry, present) => spreader.changed(entry, present),
    send: (offers) => outbox.push(offers),
  });
  const outbox = new Outbox({ ...parts, frontier, peer: ignore, onRefusal: ignore, onCalm: ignore });
  const spreader = new Spreader({ ...parts, frontier, mayFetch: () => seen.mayFetch }, ignore);
  /** The store as a kill would leave it after each commit. */
  const snapshots: MemoryStore[] = [];
  writeBuffer.onCommit = () => void snapshots.push(store.clone());

  const page: UrlRecord = {
    url: HOME,
    claims: [{ role: 'PAGE', seed: HOME, depth: 0 }],
    arrival: 0,
    result: { outcome: 'FETCHED', stamp: [1, 1], atMs: 0, attempts: 1, links: LINKS },
  };
  const rowKey = recordKey(home);
  const storePage = (links: StoredLinks) =>
    frontier.change([rowKey, hostKey(home)], (change) => {
      change.setRecord(rowKey, { ...page, unspread: true });
      change.rows.set(linksKey(rowKey), links);
      return { offered: spreader.finish({ rowKey, links: LINKS, pays: false }) };
    });
  async function finish(): Promise<void> {
    for (spreader.start(); spreader.working; await settle())
      seen.mostHeldBytes = Math.max(seen.mostHeldBytes, budget.heldBytes);
    await writeBuffer.committed();
  }
  return {
    frontier,
    plan,
    budget,
    writeBuffer,
    parts,
    meta: writeBuffer.meta.now,
    store,
    page,
    seen,
    snapshots,
    storePage,
    finish,
  };
}

/** In their order of arrival, and without the base. */
async function recordsIn(store: MemoryStore): Promise<string[]> {
  return (await store.scan(TRUTH_START, TRUTH_END, Infinity))
    .flatMap(([key, text]) => (kindOfKey(key) === 'record' ? [JSON.parse(text) as UrlRecord] : []))
    .sort((a, b) => a.arrival - b.arrival)
    .map(({ url, verdict, unspread }) => `${url.replace(LONG_BASE, '/')} ${verdict?.outcome} ${unspread}`);
}

test('a heavy page is committed in steps within the budget, and a kill between them loses nothing', async (t) => {
  const shard = await openShard(t);
  await shard.storePage(linksUnder(LONG_BASE));
  await shard.finish();
  const whole = await recordsIn(shard.store);
  t.is(whole.length, LINKS + 1);
  t.true(shard.seen.mostHeldBytes > 0 && shard.seen.mostHeldBytes <= BUDGET_BYTES);
  t.is(shard.budget.heldBytes, 0);

  t.true(shard.snapshots.length > 3);
  for (const store of [shard.snapshots[0]!, shard.snapshots[2]!]) {
    t.true((await recordsIn(store)).includes(`${HOME} undefined true`));
    const resumed = await openShard(t, store);
    await resumed.finish();
    t.deepEqual(await recordsIn(store), whole);
    t.deepEqual(resumed.meta.tally, shard.meta.tally);
  }
});

test('its links to another shard go into the outbox in steps, and in rows that are short', async (t) => {
  const { storePage, finish, meta, snapshots, store } = await openShard(t);
  await storePage(linksUnder(`http://b.test${LONG_BASE}`));
  await finish();
  t.deepEqual(meta.outbox, { b: LINKS });
  t.true(snapshots.length > 2);
  t.true((await store.scan('o', 'p', Infinity)).every(([, row]) => row.length < 100_000));
});

test('pages share the budget: once it is full, only one with few links offers them at once', async (t) => {
  const { frontier, page, plan, budget, writeBuffer } = await openShard(t);
  const offersOf = (base: string, count: number) =>
    budget.allAtOnce(offersFrom(page, linksUnder(base, count), plan.rules));
  t.is(offersOf('/heavy/', 5000), undefined);
  const made: Promise<void>[] = [];
  for (let offers = offersOf('/0/', 500); offers; offers = offersOf(`/${made.length}/`, 500)) {
    made.push(frontier.changeAndOffer([], offers, () => true));
    t.true(budget.heldBytes <= BUDGET_BYTES);
    if (made.length > 100) break;
  }
  t.true(made.length > 10);
  t.is(offersOf('/light/', 100)?.length, 100);
  await Promise.all(made);
  await writeBuffer.committed();
  t.is(offersOf('/again/', 500)?.length, 500);
});

test('a host waits for its page’s last link, unless it may no longer fetch', async (t) => {
  for (const mayFetch of [true, false]) {
    const { storePage, finish, seen, meta } = await openShard(t);
    const { offered } = await storePage(linksUnder('/'));
    seen.mayFetch = mayFetch;
    await offered;
    t.is(meta.tally.byOutcome.QUEUED === LINKS, mayFetch);
    await finish();
    t.is(meta.tally.byOutcome.QUEUED, LINKS);
  }
});

test('a new plan that comes between two steps holds for all of the links', async (t) => {
  const { storePage, finish, plan, parts, frontier, meta } = await openShard(t);
  await storePage(linksUnder(LONG_BASE));
  while (!meta.tally.byOutcome.TRAP) await settle();
  t.true(meta.tally.byOutcome.TRAP < LINKS);
  plan.rules = rulesOf({ 'max-depth': 0 });
  await sweep({ ...parts, frontier });
  await finish();
  t.like(meta.tally.byOutcome, { FETCHED: 1, TRAP: 0, OVER_LIMIT: LINKS });
});
