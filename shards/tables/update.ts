// Brings a shard's tables up to date with its store. It only reads the store.
import { hash } from 'node:crypto';
import { constants } from 'node:fs';
import { access, mkdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  Reading,
  TableRules,
  TablesManifest,
  TablesOrder,
  TablesProgress,
} from '../../proto/generated/shoal/v1/tables.js';
import { ignoring, ShoalError } from '../../src/base/errors.js';
import type { Store } from '../../src/ports/store.js';
import type { KeyRules } from '../../src/web/url/address.js';
import { lockFolder } from '../store/folder-lock.js';
import { everyRecord, type Old, recordsAt, type Step, stepsOf } from './changes.js';
import { filesOf, isIntact, readManifest, tidy } from './manifest.js';
import { markedSince, momentOf } from './marks.js';
import { Parts } from './parts.js';
import { type Job, runJobs, type Shelf } from './pool.js';
import type { Made, ReadOrder } from './read-job.js';
import { liveRows, PROVENANCE, SCHEMA } from './sql.js';

const LOCK_POLL_MS = 100;

export const READ_JOB: Job<ReadOrder, Made> = {
  path: 'dist/shards/tables/read-job.js',
  load: () => import('./read-job.js'),
};

/** `progress` is kept up to date in place. */
export type Update = Readonly<{ store: Store; shelf: Shelf; progress: TablesProgress; signal: AbortSignal }>;

export function keyRulesOf(rules: TableRules | undefined): KeyRules {
  if (rules?.schema === SCHEMA) return { stripParams: rules.stripParams, ignoreQuery: rules.ignoreQuery };
  const message = 'A shard runs another version of shoal than this command. Use one version for both.';
  throw new ShoalError('OTHER_VERSION', 'halted', message);
}

/** Gives the tables in `folder`, if they are whole and up to date. */
export async function currentIn(folder: string, store: Store, order: TablesOrder) {
  const { state, meta } = await momentOf(store);
  const manifest = await soundIn(folder, blankFor(order, meta?.disk));
  return manifest?.state === state && order.readings.length === 0 ? manifest : undefined;
}

/** False where the folder cannot be made or written. */
export async function prepare(folder: string): Promise<boolean> {
  const done = async (): Promise<true> => {
    for (const path of [folder, join(folder, 'lock')]) {
      if ((await stat(path).catch(ignoring('ENOENT')))?.isDirectory() === false) await rm(path);
      await mkdir(path).catch(ignoring('EEXIST'));
      await access(path, constants.W_OK);
    }
    return true;
  };
  return (await done().catch(ignoring('EACCES', 'EPERM', 'EROFS'))) ?? false;
}

/** Waits for another process that is doing the same. */
export async function updateIn(folder: string, order: TablesOrder, update: Update): Promise<TablesManifest> {
  const { store, signal } = update;
  const tryLock = () => lockFolder(join(folder, 'lock')).catch(ignoring('STORE_BUSY'));
  let lock = await tryLock();
  for (; !lock; lock = await tryLock()) await sleep(LOCK_POLL_MS, undefined, { signal });
  const workFolder = join(folder, 'work');
  let parts: Parts | undefined;
  try {
    await rm(workFolder, { recursive: true, force: true });
    await mkdir(workFolder);
    const now = await momentOf(store);
    const blank = blankFor(order, now.meta?.disk);
    const manifest = (await soundIn(folder, blank)) ?? blank;
    parts = new Parts(folder, workFolder, manifest, signal);
    const rules = keyRulesOf(order.rules);
    const readings = new Map(order.readings.map((reading) => [reading.sortKey, reading]));
    let changes = 0;
    let at = { commit: manifest.commit, state: manifest.state };
    do {
      const marked = at.state === '' ? undefined : await markedSince(store, at, now);
      const keys = marked && [...new Set([...marked.keys, ...readings.keys()])].sort();
      const counts = Object.values(now.meta?.tally.byOutcome ?? {});
      update.progress.total += keys?.length ?? counts.reduce((sum, count) => sum + count, 0);
      if (keys?.length !== 0) changes += await apply(parts, keys, readings, rules, update);
      at = { commit: (marked ?? now).commit, state: (marked ?? now).state };
      readings.clear();
    } while (at.state !== now.state);
    if (changes > 0) await parts.compact();
    await parts.save({ ...at, ...(changes > 0 || manifest.state === '' ? await figuresOf(parts) : {}) });
    await tidy(folder, manifest);
    return manifest;
  } finally {
    await parts?.close();
    await rm(workFolder, { recursive: true, force: true }).finally(() => lock.close());
  }
}

/** Reads the records of `keys`, or all. Gives the number of changes. */
async function apply(
  parts: Parts,
  keys: readonly string[] | undefined,
  readings: ReadonlyMap<string, Reading>,
  rules: KeyRules,
  { store, shelf, progress, signal }: Update,
): Promise<number> {
  const { manifest } = parts;
  const select = `SELECT sort_key, id, ${Object.keys(PROVENANCE)} FROM (${liveRows('urls', manifest, parts.place)})
    ${keys ? 'WHERE sort_key IN (SELECT unnest($1))' : ''} ORDER BY sort_key`;
  const olds = manifest.parts.length > 0 ? (await parts.duck()).stream<Old>(select, keys && [keys]) : [];
  const records = keys ? recordsAt(store, keys) : everyRecord(store);
  const steps: Step[] = [];
  async function* orders(): AsyncIterable<ReadOrder> {
    for await (const step of stepsOf({ store, records, olds, readings, nextId: () => manifest.nextId++ })) {
      signal.throwIfAborted();
      if (step.tasks.length + step.dead.length === 0) progress.urls += step.records;
      else if (steps.push(step)) yield { rules, tasks: step.tasks, copies: [] };
    }
  }
  let changes = 0;
  for await (const { lines, parsed } of runJobs(shelf, READ_JOB, orders())) {
    const { tasks, dead, records } = steps.shift() as Step;
    await parts.add(lines, dead);
    changes += tasks.length + dead.length;
    progress.urls += records;
    progress.parsed += parsed;
  }
  await parts.flush();
  return changes;
}

async function figuresOf(parts: Parts): Promise<Partial<TablesManifest>> {
  const [figures] = await (await parts.duck()).all<Partial<TablesManifest>>(`
    SELECT coalesce(bit_xor(xor(record_stamp, (hash(record_stamp, unread) >> 12)::BIGINT)), 0) AS digest,
      coalesce(list(DISTINCT range), []) AS ranges, count(unread) AS unread,
      count(*) FILTER (NOT ends_with(sort_key, ' ' || key)) AS strays
    FROM (${liveRows('urls', parts.manifest, parts.place)})`);
  return figures ?? {};
}

function blankFor(order: TablesOrder, disk = ''): TablesManifest {
  const rules = hash('sha1', JSON.stringify([SCHEMA, keyRulesOf(order.rules)]));
  return { rules, disk, commit: 0, state: '', nextId: 1, parts: [], digest: 0, ranges: [], unread: 0, strays: 0 };
}

/** Tables of another store, under other rules or with a damaged file are as good as none. */
async function soundIn(folder: string, { rules, disk }: TablesManifest): Promise<TablesManifest | undefined> {
  const manifest = readManifest(folder);
  if (manifest?.rules !== rules || manifest.disk !== disk) return undefined;
  for (const file of filesOf(manifest)) if (!(await isIntact(folder, file))) return undefined;
  return manifest;
}
