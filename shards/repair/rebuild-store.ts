// Makes a new store from the rows of a damaged one that can be read. Only the truth is copied, and the rest is derived.
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { codeOf } from '../../src/base/errors.js';
import { END, type Entry, type Store } from '../../src/ports/store.js';
import type { Plan } from '../../src/rpc/membership.js';
import { commitNoteIn, openFolder, storeFolderIn } from '../folder.js';
import { checkRows } from '../frontier/check-rows.js';
import { mergeRows } from '../membership/merge-rows.js';
import {
  HANDOVER_PREFIX,
  kindOfKey,
  linksKey,
  rangeOfKey,
  STORE_FORMAT,
  TRUTH_END,
  TRUTH_START,
} from '../model/keys.js';
import { type Meta, newMeta } from '../model/meta.js';
import type { UrlRecord } from '../model/record.js';
import { readCommitNote } from '../store/commit-note.js';
import type { MetaOwner } from '../store/meta-owner.js';
import { readMeta } from '../store/read-meta.js';
import { RocksStore } from '../store/rocks-store.js';
import { withoutResult } from './lost-captures.js';
import { readableRows, unlessDamaged } from './salvage-rows.js';
import { StoppedShard } from './stopped-shard.js';

/** Who the shard is, by the catalog. */
export type Identity = Readonly<{ disk: string; crawlId: string; plan: Plan }>;

export async function hasLostRows(folder: string): Promise<boolean> {
  try {
    const { store, meta, warning, close } = await openFolder(folder, 'verify');
    try {
      if (!meta || warning) return true;
      for await (const faults of checkRows(store, meta)) if (faults.length > 0) return true;
      return false;
    } finally {
      await close();
    }
  } catch (error) {
    if (codeOf(error) === 'STORE_DAMAGED' || codeOf(error) === 'NO_STORE') return true;
    throw error;
  }
}

/** The new store is marked as under repair. Gives the folder that the old one was moved to, if there was one. */
export async function rebuildStore(folder: string, identity: Identity): Promise<string | undefined> {
  const path = storeFolderIn(folder);
  const draft = `${path}.new`;
  await rm(draft, { recursive: true, force: true });
  const old = await unlessDamaged(RocksStore.open(path, 'verify'));
  try {
    const meta = metaAfter(old && (await unlessDamaged(readMeta(old, folder))), folder, identity);
    const shard = await StoppedShard.on(await RocksStore.open(draft, 'write'), meta, folder, identity.plan);
    await copyRows(old, shard).finally(() => shard.close());
  } finally {
    await old?.close();
  }
  let aside: string | undefined;
  if (existsSync(path)) {
    for (let copy = 1; aside === undefined || existsSync(aside); copy++) aside = `${path}.${copy}.aside`;
    await rename(path, aside);
  }
  await rename(draft, path);
  return aside;
}

function metaAfter(old: Meta | undefined, folder: string, { disk, crawlId }: Identity): Meta {
  const blank = newMeta(STORE_FORMAT, disk);
  const { tally, outbox } = blank;
  const commit = Math.max(old?.commit ?? 0, readCommitNote(commitNoteIn(folder))?.latest ?? 0);
  // No clean stop is claimed, since hosts may have lost their rests.
  const fresh = { tally, outbox, commit, cleanStop: undefined, sweep: undefined, isUnderRepair: true } as const;
  return { ...blank, crawlId, boot: 1, ...old, ...fresh };
}

async function copyRows(old: Store | undefined, shard: StoppedShard): Promise<void> {
  const { frontier, writeBuffer, rules } = shard;
  for await (const entries of old ? readableRows(old, TRUTH_START, TRUTH_END) : []) {
    for (const entry of entries) {
      if (kindOfKey(entry[0]) === 'links') continue;
      const rows = [await withLinks(entry, old as Store, shard.meta)];
      const sweptVersion = rules.plan.sweepVersion;
      await mergeRows(frontier, rules, { range: rangeOfKey(entry[0]), rows, sweptVersion, storeFormat: STORE_FORMAT });
    }
    await shard.breathe();
  }
  for await (const entries of old ? readableRows(old, HANDOVER_PREFIX, HANDOVER_PREFIX + END) : []) {
    for (const [key, text] of entries) writeBuffer.set(key, JSON.parse(text));
  }
  await shard.commit();
}

/** A result whose links are lost goes too. The WARC gives both back. */
async function withLinks([key, value]: Entry, old: Store, meta: MetaOwner) {
  if (kindOfKey(key) !== 'record') return { key, value };
  const record: UrlRecord = JSON.parse(value);
  meta.mark({ sequence: Math.max(meta.now.sequence, record.arrival, record.result?.stamp[1] ?? 0) });
  if (!record.result?.links) return { key, value };
  const [links] = (await unlessDamaged(old.getMany([linksKey(key)]))) ?? [];
  return links === undefined ? { key, value: JSON.stringify(withoutResult(record)) } : { key, value, links };
}
