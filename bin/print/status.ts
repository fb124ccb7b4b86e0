// The state of a crawl, for people.
import { atRest, hasEnded, stateOf } from '../../cluster/client/status.js';
import type { ShardStatus, Status } from '../../proto/generated/shoal/v1/catalog.js';
import { formatDuration, formatSize } from '../../src/base/units.js';
import { formatCount, formatRate } from '../../src/text/display.js';
import type { Colour, Style } from '../terminal/style.js';
import { type Column, type Field, fieldLines, tableLines } from '../terminal/table.js';
import { byPhase, outcomeColour } from './page.js';

const STATE_COLOURS: Readonly<Record<string, Colour>> = {
  running: 'green',
  finished: 'green',
  up: 'green',
  paused: 'yellow',
  stopped: 'yellow',
  draining: 'yellow',
  silent: 'red',
  lost: 'red',
};

/** The counts that are not zero, the largest first. */
export function ranked(counts: Readonly<Record<string, number>>): [string, number][] {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1));
}

export function outcomeLines(status: Status, style: Style): string[] {
  const columns: Column<[string, number]>[] = [
    { title: 'OUTCOME', value: ([outcome]) => outcome, colour: ([outcome]) => outcomeColour(outcome) },
    { title: 'URLS', value: ([, count]) => count, format: formatCount },
  ];
  const rows = ranked(status.byOutcome);
  return rows.length === 0 ? [] : ['', ...tableLines(columns, rows, style)];
}

const SHARD_COLUMNS: readonly Column<ShardStatus>[] = [
  { title: 'SHARD', value: (shard) => shard.id },
  {
    title: 'STATE',
    value: ({ state, heldBy }) => (heldBy === undefined ? state : `${state} (held by ${heldBy})`),
    colour: ({ state, heldBy, keepsRestarting }) => (heldBy || keepsRestarting ? 'yellow' : STATE_COLOURS[state]),
  },
  { title: 'PID', value: (shard) => shard.pid },
  { title: 'RANGES', value: (shard) => shard.ranges, format: formatCount },
  { title: 'RATE', value: (shard) => Number(shard.rate.toFixed(1)), format: formatRate },
  { title: 'FETCHED', value: (shard) => shard.fetched, format: formatCount },
  { title: 'QUEUE', value: (shard) => shard.queued, format: formatCount },
  { title: 'OUTBOX', value: (shard) => shard.outbox, format: formatCount },
  { title: 'MEMORY', value: (shard) => shard.memoryBytes, format: formatSize },
  { title: 'DISK', value: (shard) => shard.diskBytes, format: formatSize },
  { title: 'UPTIME', value: (shard) => shard.uptimeMs, format: formatDuration },
  { title: 'RESTARTS', value: (shard) => shard.restarts, format: formatCount },
];

/** A pipe gets no heading, so there each figure has a line that names it, as all other lines of a status do. */
function shardTable(shards: readonly ShardStatus[], style: Style): string[] {
  if (style.isTerminal) return tableLines(SHARD_COLUMNS, shards, style);
  const fieldsOf = (shard: ShardStatus) =>
    SHARD_COLUMNS.slice(1).map(({ title, value }): Field => [`${shard.id} ${title.toLowerCase()}`, value(shard)]);
  return fieldLines(shards.flatMap(fieldsOf), style);
}

export function statusLines(status: Status, style: Style): string[] {
  const open = Object.values(status.openRequests).reduce((sum, count) => sum + count, 0);
  const activity: Field[] = [
    ['rate', formatRate(status.rate)],
    ['open requests', open === 0 ? 0 : `${open} (${byPhase(status.openRequests, String)})`],
  ];
  const answers = ranked(status.byStatus).map(([code, count]) => `${code} ×${formatCount(count)}`);
  const diskBytes = status.shards.reduce((sum, shard) => sum + shard.diskBytes, 0);
  const fields: Field[] = [
    ['state', stateOf(status), STATE_COLOURS[status.state]],
    ['why', status.stopDetail, 'red'],
    ['fetched', status.fetched],
    ['queued', status.queued],
    ['failed', status.failed],
    ['downloaded', style.isTerminal ? formatSize(status.bytes) : status.bytes],
    ['on disk', style.isTerminal ? formatSize(diskBytes) : diskBytes],
    ...(hasEnded(status) ? [] : activity),
    ['statuses', answers.join(', ')],
    ['files to upload', status.uploads?.files],
    ['to upload', status.uploads && (style.isTerminal ? formatSize(status.uploads.bytes) : status.uploads.bytes)],
    ['upload fault', status.uploads?.fault, 'red'],
    ['moving ranges', status.movingRanges || undefined],
    ['unrecorded links', status.unrecorded || undefined],
  ];
  // One shard that has ended with its crawl only repeats the above, and its "down" reads as a fault.
  const listed = status.shards.length === 1 && hasEnded(status) ? [] : atRest(status).shards;
  const shards = listed.length === 0 ? [] : ['', ...shardTable(listed, style)];
  return [...fieldLines(fields, style), ...outcomeLines(status, style), ...shards];
}

export function shardLines(shard: ShardStatus, style: Style): string[] {
  const fields: Field[] = [
    ['address', shard.address],
    ['pid', shard.pid?.toString()],
    ['free', style.isTerminal && shard.freeBytes !== undefined ? formatSize(shard.freeBytes) : shard.freeBytes],
  ];
  return [...shardTable([shard], style), ...fieldLines(fields, style)];
}
