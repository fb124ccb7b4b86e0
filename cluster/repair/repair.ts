// `verify --repair`: mends a stopped crawl's directory, step by step. Nothing is fetched, and no byte is thrown away.
//
// Invariant: a rebuilt store refuses every other command until the WARC's pages are back in it and the catalog has
// ordered a sweep, and `verify` finds a fault until that sweep has ended. So a repair that is cut short is simply run
// again.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import { storeFolderIn, warcFilesIn } from '../../shards/folder.js';
import { RENDER_MARK_KEY } from '../../shards/model/keys.js';
import type { Meta } from '../../shards/model/meta.js';
import { Rules } from '../../shards/policy/rules.js';
import { captureFault } from '../../shards/reader/verify.js';
import { withSoundCaptures } from '../../shards/repair/lost-captures.js';
import { patchWarcFiles } from '../../shards/repair/patch-warc.js';
import { hasLostRows, rebuildStore } from '../../shards/repair/rebuild-store.js';
import { StoppedShard } from '../../shards/repair/stopped-shard.js';
import { TakeBack, withPageCounted } from '../../shards/repair/take-back.js';
import { readMeta } from '../../shards/store/read-meta.js';
import { RocksStore } from '../../shards/store/rocks-store.js';
import { ShoalError } from '../../src/base/errors.js';
import type { Files } from '../../src/ports/files.js';
import { isWarcName } from '../../src/warc/series.js';
import { workingIds } from '../catalog/heartbeat-tracker.js';
import { batchAt } from '../catalog/seed-log.js';
import type { CatalogState, Member } from '../catalog/state.js';
import { Directory } from '../directory/directory.js';
import { REPAIRING } from '../directory/layout.js';
import { openState } from '../directory/open-state.js';
import { replaceFile } from '../directory/safe-files.js';
import { startPaused } from '../run/embedded/paused.js';

export type Repairs = {
  /** Damaged bytes of WARC files, now in `*.aside` files beside them. */
  bytesSetAside: number;
  storesRebuilt: number;
  /** The folders that the damaged stores are now in. */
  oldStores: string[];
  /** Responses that the WARC gave back to a store. */
  takenBack: number;
  /** URLs whose copy is lost. */
  lostPages: number;
};

type Shards = ReadonlyMap<string, StoppedShard>;

export async function repair(dir: string): Promise<Repairs> {
  const { directory, release } = await Directory.lock(dir, { create: false });
  try {
    return await repairLocked(directory);
  } finally {
    await release();
  }
}

async function repairLocked(directory: Directory): Promise<Repairs> {
  const durable = await openState(directory);
  const { state } = durable;
  const ids = shardsOf(directory, state);
  const done: Repairs = { bytesSetAside: 0, storesRebuilt: 0, oldStores: [], takenBack: 0, lostPages: 0 };
  const files = ids.map((id) => warcFilesIn(directory.shardFolder(id)));

  for (const [at, id] of ids.entries()) {
    const folder = directory.shardFolder(id);
    for (const derived of ['search', 'tables']) await rm(join(folder, derived), { recursive: true, force: true });
    done.bytesSetAside += await patchWarcFiles(files[at] as (typeof files)[number]);
    if (!(await hasLostRows(folder))) continue;
    // Lost records are found again from the seeds, so those must be whole.
    for (let batch = 0; batch < state.seeds.batches; batch++) await batchAt(durable, batch);
    const old = await rebuildStore(folder, { ...state, disk: (state.members[id] as Member).disk });
    done.storesRebuilt++;
    if (old) done.oldStores.push(old);
  }

  const marker = join(directory.path, REPAIRING);
  // A forgotten shard is missing from every answer until a running catalog has given its ranges to the others.
  const hasForgotten = Object.values(state.members).some((member) => member.state === 'forgotten');
  const needsSweep = done.storesRebuilt > 0 || hasForgotten || existsSync(marker);
  if (needsSweep) await replaceFile(marker, '');
  await withShards(directory, state, async (shards) => {
    for (const shard of shards.values()) done.lostPages += await dropLostCaptures(shard, files);
    if (done.storesRebuilt > 0) done.takenBack = await takeBack(shards, files, state);
    await durable.update((before) => {
      if (needsSweep) return offeringAllAgain(before);
      return done.lostPages > 0 ? { ...before, ended: undefined } : before;
    });
    for (const shard of shards.values()) shard.meta.mark({ isUnderRepair: undefined });
  });
  await durable.close();
  if (!needsSweep) return done;

  const paused = await startPaused(directory);
  await paused.untilIdle().finally(paused.close);
  await withShards(directory, state, countPages);
  await rm(marker);
  return done;
}

function shardsOf(directory: Directory, state: CatalogState): string[] {
  const ids = workingIds(state);
  const absent = ids.find((id) => !existsSync(directory.shardFolder(id)));
  if (absent === undefined || ids.length === 1) return ids;
  const message = `A repair needs every shard's folder, and that of ${absent} is not in ${directory.path}. Copy or link it there, or give it up with: shoal cluster forget ${absent}`;
  throw new ShoalError('SHARD_ELSEWHERE', 'input', message);
}

async function withShards(directory: Directory, state: CatalogState, work: (shards: Shards) => Promise<void>) {
  const shards = new Map<string, StoppedShard>();
  try {
    for (const id of workingIds(state)) {
      const folder = directory.shardFolder(id);
      const store = await RocksStore.open(storeFolderIn(folder), 'write');
      shards.set(id, await StoppedShard.on(store, (await readMeta(store, folder)) as Meta, folder, state.plan));
    }
    await work(shards);
    for (const shard of shards.values()) await shard.commit();
  } finally {
    await Promise.all([...shards.values()].map((shard) => shard.close()));
  }
}

/** A record moves with its range while its files stay, so any shard's files may have its captures. */
async function dropLostCaptures(shard: StoppedShard, everyShards: readonly Files[]): Promise<number> {
  async function isSound(capture: Capture): Promise<boolean> {
    for (const files of everyShards) if (!(await captureFault(files, capture))) return true;
    return false;
  }
  let lost = 0;
  await shard.reviseAll(async (before) => {
    const after = await withSoundCaptures(before, isSound);
    if (before.result && !after.result) lost++;
    return after;
  });
  // A page that has lost its DOM is found by the next search for pages to render.
  shard.writeBuffer.set(RENDER_MARK_KEY, undefined);
  return lost;
}

async function takeBack(shards: Shards, everyShards: readonly Files[], state: CatalogState): Promise<number> {
  const [first] = shards.values();
  const holderOf = (range: number) => shards.get(state.ranges[range]?.holder ?? '') ?? (first as StoppedShard);
  const taking = new TakeBack(new Rules(state.plan), holderOf, state.seeds.count > 0);
  for (const files of everyShards) {
    for (const file of (await files.list()).filter(isWarcName)) await taking.from(files, file);
  }
  for (const shard of shards.values()) await shard.commit();
  return taking.count;
}

/** `countPages` then gives the drained shards' pages to those that have their records. */
function offeringAllAgain(state: CatalogState): CatalogState {
  const version = state.plan.version + 1;
  const plan = { ...state.plan, version, sweepVersion: version };
  return { ...state, plan, seeds: { ...state.seeds, delivered: 0 }, retired: { ...state.retired, pages: 0 } };
}

/** What was spent on a page that is lost is given out again. */
async function countPages(shards: Shards): Promise<void> {
  for (const shard of shards.values()) {
    let pages = 0;
    await shard.reviseAll((before) => {
      const after = withPageCounted(before);
      if (after.counted) pages++;
      return after;
    });
    shard.meta.add({ pages: pages - shard.meta.now.spent.pages });
  }
}
