// What must be true of the disks at a moment when the catalog says that the crawl has ended.
import { workingIds } from '../../../cluster/catalog/heartbeat-tracker.js';
import type { CatalogState } from '../../../cluster/catalog/state.js';
import { checkRows } from '../../../shards/frontier/check-rows.js';
import { kindOfKey, OUTBOX_PREFIX, rangeOfKey, TRUTH_END, TRUTH_START } from '../../../shards/model/keys.js';
import { diskOfFile } from '../../../shards/model/meta.js';
import { leadingClaim, outcomeOf, type UrlRecord } from '../../../shards/model/record.js';
import { isMereGuess } from '../../../shards/policy/sitemap-claims.js';
import { captureFault } from '../../../shards/reader/verify.js';
import { readCommitNote } from '../../../shards/store/commit-note.js';
import { readMeta } from '../../../shards/store/read-meta.js';
import { faultIn, lossOf } from '../../../shards/store/soundness.js';
import { END } from '../../../src/ports/store.js';
import { isWarcName } from '../../../src/warc/series.js';
import type { Cluster } from './cluster.js';
import type { Disk } from './disk.js';
import { type Fate, titleOf, type Web } from './web.js';
import type { World } from './world.js';

type Expected = Readonly<{ web: Web; fates: ReadonlyMap<string, Fate>; maxPages?: number }>;

const ALL = Number.POSITIVE_INFINITY;

export async function audit(cluster: Cluster, state: CatalogState, expected: Expected): Promise<void> {
  const records: UrlRecord[] = [];
  for (const id of workingIds(state)) records.push(...(await recordsOf(cluster, state, id)));
  if (state.plan.pass) checkFreshness(cluster, records, expected.web);
  if (expected.maxPages === undefined) checkFates(cluster, records, expected.fates);
  else checkLimit(cluster, state, records, expected.maxPages);
  for (const record of records) await checkCaptures(cluster, state, record);
}

/** No trouble here loses a commit, so a shard that starts must never take its store for damaged. */
export async function checkSoundness(world: World, { store, files, commitNote }: Disk): Promise<void> {
  const evidence = { noted: readCommitNote(commitNote), hasWarcFiles: (await files.list()).some(isWarcName) };
  const meta = await readMeta(store, 'A disk');
  const fault = (await faultIn(store, meta, evidence)) ?? (meta && (await lossOf(meta, files, evidence)));
  if (fault) world.violate('UNSOUND', `${meta?.disk}: ${fault}.`);
}

async function recordsOf({ world, disks }: Cluster, state: CatalogState, id: string): Promise<UrlRecord[]> {
  const { store } = disks.get(state.members[id]!.disk)!;
  const [unsent] = await store.scan(OUTBOX_PREFIX, OUTBOX_PREFIX + END, 1);
  if (unsent) world.violate('ENDED_EARLY', `${id} has yet to send ${unsent[1]}`);
  const records: UrlRecord[] = [];
  for (const [key, text] of await store.scan(TRUTH_START, TRUTH_END, ALL)) {
    if (state.ranges[rangeOfKey(key)]?.holder !== id)
      world.violate('ENDED_EARLY', `${id} has yet to hand over ${key}.`);
    if (kindOfKey(key) === 'record' && !isMereGuess(JSON.parse(text))) records.push(JSON.parse(text));
  }
  const meta = (await readMeta(store, id))!;
  for (const [outcome, tallied] of Object.entries(meta.tally.byOutcome)) {
    const found = records.filter((record) => outcomeOf(record) === outcome).length;
    if (found !== tallied) world.violate('TALLY', `${id} counts ${tallied} ${outcome}, and has ${found}.`);
  }
  for await (const [fault] of checkRows(store, meta)) if (fault) world.violate('TALLY', `${id}: ${fault}.`);
  return records;
}

function checkFates({ world }: Cluster, records: readonly UrlRecord[], fates: Expected['fates']): void {
  const found = new Map(
    records.map((record) => [record.url, { outcome: outcomeOf(record), depth: leadingClaim(record).depth }]),
  );
  const show = (fate?: Fate): string => (fate ? `${fate.outcome} at depth ${fate.depth}` : 'absent');
  for (const url of new Set([...fates.keys(), ...found.keys()])) {
    const [is, must] = [show(found.get(url)), show(fates.get(url))];
    if (is !== must) world.violate('WRONG_RESULT', `${url} is ${is}, and should be ${must}.`);
  }
}

function checkFreshness({ world, servers }: Cluster, records: readonly UrlRecord[], { pages }: Web): void {
  for (const { url, result } of records) {
    if (!result) continue;
    if (!servers.wasAskedInEdition(url)) world.violate('STALE', `The recrawl did not ask for ${url}.`);
    const page = pages.get(url);
    if (page?.links && result.title !== titleOf(page)) world.violate('STALE', `${url} is kept as "${result.title}".`);
  }
}

function checkLimit(
  { world, disks, servers }: Cluster,
  state: CatalogState,
  records: readonly UrlRecord[],
  maxPages: number,
): void {
  const pages = records.filter(({ result }) => result && result.outcome !== 'REDIRECTED' && !result.listing);
  // A lost shard's share is given out again. If it comes back after all, the pages that it has come on top.
  // So does a page that it paid for with a failed attempt, and that another shard then fetched.
  const isWhole = ![...disks.values()].some((disk) => disk.wasLost);
  const charged = pages.filter(({ url, result }) => isWhole || (result!.attempts === 1 && !servers.wasOnLostDisk(url)));
  if (charged.length > maxPages) world.violate('OVER_LIMIT', `${charged.length} pages, with --max-pages ${maxPages}.`);
  const hasQueued = records.some((record) => outcomeOf(record) === 'QUEUED');
  if (hasQueued && (state.ended?.stopReason !== 'max-pages' || pages.length < maxPages)) {
    world.violate('UNDER_LIMIT', `URLs are queued, after ${pages.length} pages of ${maxPages}.`);
  }
}

async function checkCaptures({ world, disks }: Cluster, state: CatalogState, record: UrlRecord): Promise<void> {
  const { url, result, captures = [] } = record;
  if (result?.status !== undefined && !captures.some(({ file }) => file === result.file)) {
    world.violate('BAD_CAPTURE', `${url} has a response and no capture of it.`);
  }
  for (const capture of captures) {
    const name = diskOfFile(capture.file);
    const keeper = workingIds(state)
      .map((id) => state.members[id]!)
      .find(({ disk, inherited }) => disk === name || inherited.includes(name));
    const fault = keeper
      ? (await captureFault((disks.get(keeper.disk) as Disk).files, { url, ...capture }))?.problem
      : 'No shard has that file.';
    if (fault) world.violate('BAD_CAPTURE', `${url} in ${capture.file} at ${capture.offset}: ${fault}`);
  }
}
