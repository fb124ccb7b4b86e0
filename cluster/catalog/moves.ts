// How ranges change hands. Each function gives the same state where nothing changes, and else one of a later epoch.
//
// Invariant: the ring sets only a range's target. Its holder changes once the old holder has said, under a map that
// told it to, that it has stopped fetching there; or once that holder is lost.
import type { RangeState } from '../../proto/generated/shoal/v1/catalog.js';
import { memoize } from '../../src/base/memoize.js';
import type { Heartbeat } from '../../src/rpc/membership.js';
import { targetsOf } from './ring.js';
import type { CatalogState, Member } from './state.js';

/** Changes one member, and aims the ranges at those that are now active. */
export function withMember(state: CatalogState, id: string, member: Member): CatalogState {
  const epoch = state.epoch + 1;
  const members = { ...state.members, [id]: member };
  const active = Object.keys(members).filter((other) => members[other]?.state === 'active');
  if (member.state === state.members[id]?.state) return { ...state, epoch, members };
  if (active.length === 0) return { ...state, epoch, members, ended: undefined };

  const ranges = targetsOf(active).map((target, index): RangeState => {
    const old = state.ranges[index];
    if (!old) return { holder: target, target, generation: epoch, targetEpoch: epoch };
    const range = old.target === target ? old : { ...old, target, targetEpoch: epoch };
    if (members[range.holder]?.state !== 'lost') return range;
    return { ...range, holder: target, generation: epoch, source: range.source === target ? undefined : range.source };
  });
  return { ...state, epoch, members, ranges, ended: undefined };
}

/** Takes a shard's word on what it has released and what it has handed over. */
export function advanceMoves(state: CatalogState, beat: Heartbeat): CatalogState {
  if (!hasMoves(state)) return state;
  const epoch = state.epoch + 1;
  const released = new Set(beat.released);
  const strays = beat.strays && new Set(beat.strays);
  let hasChanged = false;
  const ranges = state.ranges.map((range, index): RangeState => {
    if (beat.epoch < range.generation) return range;
    if (range.source === beat.id && strays?.has(index) === false) {
      hasChanged = true;
      return { ...range, source: undefined };
    }
    // Rows go from one shard to the next, so a range that is still arriving does not move on.
    if (range.holder !== beat.id || range.target === beat.id || range.source !== undefined) return range;
    if (!released.has(index) || beat.epoch < range.targetEpoch) return range;
    hasChanged = true;
    return { ...range, holder: range.target, generation: epoch, source: beat.id };
  });
  return hasChanged ? { ...state, epoch, ranges } : state;
}

/** The shard's rows are gone. Whoever holds its ranges next starts a new generation. */
export function withoutRowsOf(state: CatalogState, id: string): CatalogState {
  const epoch = state.epoch + 1;
  const ranges = state.ranges.map((range) => {
    if (range.holder === id) return { ...range, generation: epoch };
    return range.source === id ? { ...range, source: undefined } : range;
  });
  return { ...state, epoch, ranges };
}

// Every heartbeat asks, and a map stays the same for thousands of them.
const anyMoving = memoize((ranges: CatalogState['ranges']) => ranges.some(isMoving));
export const hasMoves = ({ ranges }: CatalogState): boolean => anyMoving(ranges);

export const isMoving = ({ holder, target, source }: RangeState): boolean => holder !== target || source !== undefined;
