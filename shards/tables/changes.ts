// What an update has to do: the store's records beside the tables' rows, both in the order of their keys.
import type { Reading } from '../../proto/generated/shoal/v1/tables.js';
import { END, type Store, scanAll } from '../../src/ports/store.js';
import { linksKey, recordsPrefix } from '../model/keys.js';
import type { UrlRecord } from '../model/record.js';
import { isMereGuess } from '../policy/sitemap-claims.js';
import { pageOf } from '../reader/page.js';
import { rangesFrom, startAfter } from '../reader/page-filter.js';
import type { Task } from './read-job.js';
import type { TableName } from './schema.js';
import type { Provenance } from './sql.js';
import { contentStampOf, copyStampOf, stampOf } from './stamps.js';

// Small enough not to hold up the crawl beside it.
const RECORDS_A_READ = 256;
// A step ends at any of these. It is some tens of ms of a thread's work.
const STEP = { records: 512, bodies: 32, bytes: 1024 * 1024, links: 10_000 };

/** `row` is absent where the record has been deleted. */
export type Stored = readonly [key: string, row: string | undefined];
export type Old = Provenance & Readonly<{ sort_key: string; id: number }>;
export type Dead = readonly [table: TableName, id: number];
/** `records` counts those that were looked at. */
export type Step = Readonly<{ tasks: Task[]; dead: Dead[]; records: number }>;

export async function* everyRecord(store: Store): AsyncIterable<Stored> {
  for await (const prefix of rangesFrom(store, startAfter(undefined), recordsPrefix)) {
    for await (const rows of scanAll(store, prefix, prefix + END, RECORDS_A_READ)) yield* rows;
  }
}

export async function* recordsAt(store: Store, keys: readonly string[]): AsyncIterable<Stored> {
  for (let at = 0; at < keys.length; at += RECORDS_A_READ) {
    const some = keys.slice(at, at + RECORDS_A_READ);
    yield* (await store.getMany(some)).map((row, index): Stored => [some[index] as string, row]);
  }
}

type Inputs = Readonly<{
  store: Store;
  records: AsyncIterable<Stored>;
  olds: AsyncIterable<Old> | Iterable<Old>;
  /** By sort key. */
  readings: ReadonlyMap<string, Reading>;
  nextId(): number;
}>;
type Draft = Task & Readonly<{ old?: Old }>;

export async function* stepsOf({ store, records, olds, readings, nextId }: Inputs): AsyncIterable<Step> {
  let drafts: Draft[] = [];
  let dead: Dead[] = [];
  let size = { records: 0, bodies: 0, bytes: 0, links: 0 };
  for await (const { key, row, old } of paired(records, olds)) {
    const isSame = row !== undefined && old?.record_stamp === stampOf(key, row) && !(old.unread && readings.has(key));
    const draft = isSame || row === undefined ? undefined : draftOf(key, row, old, readings.get(key), nextId);
    if (draft) {
      drafts.push(draft);
      size.links += draft.page.links;
      if (draft.provenance.content_id === draft.id) size.bodies++;
      size.bytes += draft.page.bytes ?? 0;
    } else if (old && !isSame) dead.push(...replaced(old));
    size.records++;
    if (size.records < STEP.records && size.bodies < STEP.bodies && size.bytes < STEP.bytes && size.links < STEP.links)
      continue;
    yield await withLinks(store, drafts, dead, size.records);
    [drafts, dead, size] = [[], [], { records: 0, bodies: 0, bytes: 0, links: 0 }];
  }
  if (size.records > 0) yield await withLinks(store, drafts, dead, size.records);
}

async function* paired(records: Inputs['records'], olds: Inputs['olds']) {
  const cursor = (async function* () {
    yield* olds;
  })();
  const next = async () => (await cursor.next()).value as Old | undefined;
  try {
    let old = await next();
    for await (const [key, row] of records) {
      for (; old && old.sort_key < key; old = await next()) yield { key: old.sort_key, old };
      const own = old?.sort_key === key ? old : undefined;
      yield { key, row, old: own };
      if (own) old = await next();
    }
    for (; old; old = await next()) yield { key: old.sort_key, old };
  } finally {
    await cursor.return();
  }
}

function draftOf(key: string, row: string, old: Old | undefined, given: Reading | undefined, nextId: () => number) {
  const record: UrlRecord = JSON.parse(row);
  if (isMereGuess(record)) return undefined;
  const [id, page] = [nextId(), pageOf(key, record)];
  const stamp = contentStampOf(page);
  const isKept = old !== undefined && old.content_stamp === stamp && old.unread !== 'lost' && old.unread !== 'damaged';
  const contentId = stamp === undefined ? undefined : isKept ? old.content_id : id;
  const fits = given?.stamp === copyStampOf(page) && (given.content !== undefined) === (contentId === id);
  const provenance: Provenance = { record_stamp: stampOf(key, row), content_id: contentId, content_stamp: stamp };
  return { id, page, provenance, reading: fits ? given : undefined, old } satisfies Draft;
}

async function withLinks(store: Store, drafts: readonly Draft[], dead: Dead[], records: number): Promise<Step> {
  const keys = drafts.flatMap(({ page }) => (page.links > 0 ? linksKey(page.sortKey) : []));
  const rows = keys.length > 0 ? (await store.getMany(keys)).reverse() : [];
  const tasks = drafts.map(({ old, ...task }): Task => {
    const { id, page, provenance } = task;
    const row = page.links > 0 ? rows.pop() : undefined;
    if (row !== undefined) {
      provenance.links_stamp = stampOf(page.url, page.charset, row);
      provenance.links_id = old?.links_stamp === provenance.links_stamp ? old.links_id : id;
    }
    if (old) dead.push(...replaced(old, provenance));
    return { ...task, links: provenance.links_id === id ? row : undefined };
  });
  return { tasks, dead, records };
}

function* replaced(old: Old, by?: Provenance): Iterable<Dead> {
  yield ['urls', old.id];
  if (old.content_id && old.content_id !== by?.content_id) yield ['contents', old.content_id];
  if (old.links_id && old.links_id !== by?.links_id) yield ['page_links', old.links_id];
}
