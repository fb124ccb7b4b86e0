// The ring of ranges, and the shards that hold them.
import type { Range, Shard } from './answers.js';
import { get } from './api.js';
import { type Child, fill, html, svg } from './dom.js';
import type { Live } from './live.js';
import { isPressed, timeSpan } from './remedy.js';
import { shardWarnings } from './shard-warnings.js';
import { badge, card, empty, failure, heading, note, table, type View } from './widgets.js';
import { count, size, sum } from './words.js';

// As many as the stylesheet has.
const COLOURS = 8;
const HOLDS: Readonly<Record<string, string>> = {
  'min-free': 'Waits: its disk is nearly full',
  'max-bytes': 'Waits: it has reached its limit of bytes',
  login: 'Waits: the login has failed',
  outbox: 'Waits: other shards are slow to take its links',
};

export const shards =
  (live: Live): View =>
  (_, signal) => {
    const ringPlace = html('div');
    const list = html('div');
    const warnings = html('div', { class: 'stack' });
    let isAsking = false;
    live.watch(async (status) => {
      const isOld = Boolean(live.error);
      fill(list, shardTable(status.shards, isOld));
      if (!isPressed(warnings)) fill(warnings, !isOld && shardWarnings(status));
      warnings.hidden = !warnings.hasChildNodes();
      if (isAsking || isOld) return;
      isAsking = true;
      const answer = get<{ ranges: Range[] }>('/ranges', {}, signal);
      fill(ringPlace, await answer.then(({ ranges }) => ring(ranges, status.shards), failure));
      isAsking = false;
    }, signal);
    return [
      heading('Shards', 'Every site belongs to one range of the ring, and every range is crawled by one shard.'),
      warnings,
      html('div', { class: 'beside' }, card('The ring, grouped by shard', ringPlace), card('Share and health', list)),
    ];
  };

function colourOf(id: string | null, all: readonly Shard[]): string {
  const at = all.findIndex((shard) => shard.id === id);
  return at < 0 ? 'unheld' : `colour-${at % COLOURS}`;
}

function ring(ranges: readonly Range[], all: readonly Shard[]): Child {
  const point = (at: number, radius: number) => {
    const angle = (2 * Math.PI * at) / ranges.length;
    return `${(radius * Math.sin(angle)).toFixed(2)} ${(-radius * Math.cos(angle)).toFixed(2)}`;
  };
  // One path for each colour, not one element for each range.
  const paths = new Map<string, string>();
  const mark = (at: number, id: string | null, inner: number, outer: number) => {
    const colour = colourOf(id, all);
    const corners = [point(at, inner), point(at, outer), point(at + 1, outer), point(at + 1, inner)];
    paths.set(colour, `${paths.get(colour) ?? ''}M${corners.join('L')}Z`);
  };
  const isMoving = ({ moving, holder, target }: Range) => moving || (Boolean(target) && holder !== target);
  // In their own order the ranges of all shards interleave, and the colours blur into one.
  const order = ({ holder, target }: Range) => `${holder} ${target}`;
  for (const [at, range] of ranges.toSorted((a, b) => order(a).localeCompare(order(b))).entries()) {
    mark(at, range.holder, 62, 86);
    if (isMoving(range)) mark(at, range.target, 89, 100);
  }
  const moving = ranges.filter(isMoving).length;
  return [
    svg(
      'svg',
      { class: 'ring', viewBox: '-100 -100 200 200', role: 'img', 'aria-label': `${ranges.length} ranges by shard` },
      [...paths].map(([colour, d]) => svg('path', { class: colour, d })),
      svg('text', { y: 2, class: 'total' }, count(ranges.length)),
      svg('text', { y: 18 }, 'ranges'),
    ),
    note(moving > 0 ? `${count(moving)} moving. The outer marks show where to.` : 'No range is moving.'),
  ];
}

function health({ state, heldBy, keepsRestarting, uptimeMs, restarts }: Shard): Child {
  const restarted = restarts ? `, ${count(restarts)} ${restarts === 1 ? 'restart' : 'restarts'}` : '';
  return [
    state === 'up' && keepsRestarting ? html('span', { class: 'badge warn' }, 'Keeps restarting') : badge(state),
    uptimeMs != null && note(`${keepsRestarting ? 'Up for' : 'for'} ${timeSpan(uptimeMs)}${restarted}`),
    state === 'down' && note('No crawl is running'),
    heldBy && note(HOLDS[heldBy] ?? heldBy),
  ];
}

/** `isOld` says that the server no longer answers, so these are the last figures that it gave. */
function shardTable(all: readonly Shard[], isOld: boolean): Child {
  if (all.length === 0) return empty('No shard yet', 'The first one starts with the crawl.');
  const total = Math.max(1, sum(all.map((shard) => shard.ranges)));
  const name = ({ id }: Shard) => html('strong', { class: 'key' }, html('i', { class: colourOf(id, all) }), id);
  return table<Shard>(
    [
      ['Shard', name, 'wide'],
      ['Health', (shard) => (isOld ? [badge('unknown'), note('These figures are old')] : health(shard))],
      ['Ranges', ({ ranges }) => `${count(ranges)} (${count((100 * ranges) / total)}%)`, 'figure'],
      ['Fetched', ({ fetched }) => count(fetched), 'figure'],
      ['Queued', ({ queued }) => count(queued), 'figure'],
      ['Rate', ({ rate }) => (isOld ? count(null) : `${count(rate)}/s`), 'figure'],
      ['Memory', ({ memoryBytes }) => size(memoryBytes || null), 'figure'],
      ['Disk', ({ diskBytes }) => size(diskBytes), 'figure'],
    ],
    all,
  );
}
