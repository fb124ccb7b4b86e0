// What a client is told about the crawl as a whole.
import type { RangeMap, ShardStatus, Stall, Status, Uploads } from '../../proto/generated/shoal/v1/catalog.js';
import { FAILED } from '../../src/base/outcome.js';
import type { Figures } from '../../src/rpc/membership.js';
import { isMoving } from './moves.js';
import { spentPages } from './quota.js';
import type { CatalogState, Member } from './state.js';

/** What is known of a shard beside its membership. */
export type Report = Readonly<{
  presence: 'up' | 'silent' | 'down';
  figures?: Figures;
  heldBy?: string;
  stall?: Stall;
  restarts?: number;
  keepsRestarting?: boolean;
}>;

export function mapOf({ epoch, ranges, members }: CatalogState): RangeMap {
  const present = Object.entries(members).filter(([, member]) => !hasLeft(member));
  return {
    epoch,
    ranges: [...ranges],
    shards: present.map(([id, { address, disks }]) => ({ id, address, disks: [...disks] })),
  };
}

export function statusOf(state: CatalogState, reportOf: (id: string) => Report, isLive: boolean): Status {
  const members = Object.entries(state.members).sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  const reports = members.map(([id, member]): Report => (hasLeft(member) ? { presence: 'down' } : reportOf(id)));
  const figures = reports.flatMap((report) => report.figures ?? []);
  const current = reports.flatMap((report) => (report.presence === 'up' ? (report.figures ?? []) : []));
  const byOutcome = sumEach(figures.map((each) => each.byOutcome));
  const rechecks = sumEach(figures.map((each) => each.rechecks ?? {}));
  const uploads = figures.flatMap((each) => each.uploads ?? []);
  const stopReason = state.ended ? state.ended.stopReason : isLive ? undefined : 'interrupted';
  return {
    state: stopReason ? 'stopped' : state.ended ? 'finished' : state.paused ? 'paused' : 'running',
    stopReason,
    ...(state.ended?.stopDetail ? { stopDetail: state.ended.stopDetail } : {}),
    epoch: state.epoch,
    fetched: byOutcome.FETCHED ?? 0,
    queued: (byOutcome.QUEUED ?? 0) + sum(figures, (each) => each.again ?? 0),
    failed: sum(FAILED, (outcome) => byOutcome[outcome] ?? 0),
    byOutcome,
    byStatus: sumEach(figures.map((each) => each.byStatus)),
    shards: members.map(([id, member], index) => shardStatusOf(state, id, member, reports[index] as Report)),
    bytes: state.retired.bytes + sum(figures, (each) => each.bytes),
    pages: Math.max(0, spentPages(state, figures) - (state.refundedPages ?? 0)),
    rate: sum(current, (each) => each.rate),
    openRequests: sumEach(current.map((each) => each.openRequests)),
    seeds: state.seeds.count,
    firstSeeds: [...state.seeds.first],
    seedsFetched: sum(figures, (each) => each.seedsFetched),
    rechecks,
    ...latestRecrawl(state, rechecks),
    ...(state.plan.pass ? { recrawlStartedAtMs: state.plan.pass.startedAtMs } : {}),
    movingRanges: state.ranges.filter(isMoving).length,
    unrecorded: sum(figures, (each) => each.unrecorded),
    ...(uploads.length > 0 ? { uploads: sumUploads(uploads) } : {}),
  };
}

export const gotNowhere = ({ seedsFetched, queued }: Status): boolean => seedsFetched === 0 && queued === 0;

function shardStatusOf(state: CatalogState, id: string, member: Member, report: Report): ShardStatus {
  const { presence, figures, heldBy, stall, restarts, keepsRestarting } = report;
  const isUp = presence === 'up';
  return {
    id,
    state: shownState(member, presence),
    pid: isUp ? figures?.pid : undefined,
    address: member.address,
    ranges: state.ranges.filter(({ holder }) => holder === id).length,
    fetched: figures?.byOutcome.FETCHED ?? 0,
    queued: (figures?.byOutcome.QUEUED ?? 0) + (figures?.again ?? 0),
    outbox: figures?.outbox ?? 0,
    rate: isUp ? (figures?.rate ?? 0) : 0,
    memoryBytes: isUp ? (figures?.memoryBytes ?? 0) : 0,
    diskBytes: figures?.diskBytes ?? 0,
    freeBytes: figures?.freeBytes,
    heldBy,
    stall: isUp ? stall : undefined,
    uptimeMs: isUp ? figures?.uptimeMs : undefined,
    restarts,
    keepsRestarting,
  };
}

/** A pass that an older shoal began has no counts of its own. */
function latestRecrawl({ plan: { pass }, recrawl }: CatalogState, rechecks: Status['rechecks']): Partial<Status> {
  const before = recrawl?.rechecksBefore;
  if (!pass || !before) return {};
  const found = sumEach(Object.entries(rechecks).map(([name, count]) => ({ [name]: count - (before[name] ?? 0) })));
  return { latestRecrawl: { pages: pass.pages, found, isOver: recrawl.isOver === true } };
}

function sumUploads(all: readonly Uploads[]): Uploads {
  const fault = all.find((each) => each.fault !== undefined)?.fault;
  return { files: sum(all, (each) => each.files), bytes: sum(all, (each) => each.bytes), fault };
}

function shownState({ state }: Member, presence: Report['presence']): string {
  if (state === 'forgotten') return 'lost';
  return state === 'active' || (state === 'draining' && presence !== 'up') ? presence : state;
}

const hasLeft = ({ state }: Member): boolean => state === 'drained' || state === 'lost';

function sum<Item>(items: readonly Item[], countOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + countOf(item), 0);
}

/** Names whose count is 0 are left out. */
function sumEach(tallies: readonly Readonly<Record<string, number>>[]): Record<string, number> {
  const totals: Record<string, number> = {};
  for (const [name, count] of tallies.flatMap((tally) => Object.entries(tally))) {
    if (count > 0) totals[name] = (totals[name] ?? 0) + count;
  }
  return totals;
}
