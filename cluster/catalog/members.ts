// How shards join, leave and come back.
import type { Heartbeat, Plan } from '../../src/rpc/membership.js';
import { withMember, withoutRowsOf } from './moves.js';
import type { CatalogState, Member } from './state.js';

/** Why this shard can have no part in the crawl. */
export function objectionTo(beat: Heartbeat, state: CatalogState): string | undefined {
  if (beat.crawlId !== undefined && beat.crawlId !== state.crawlId) {
    return `The store of shard ${beat.id} belongs to another crawl. Give the shard an empty --dir.`;
  }
  if (beat.suffixList === state.suffixList) return undefined;
  return (
    `Shard ${beat.id} tells sites apart by suffix list ${beat.suffixList}, and the crawl by ${state.suffixList}. ` +
    'Run the shoal that began the crawl.'
  );
}

/** A state that a power cut has set back must never issue an epoch or a version for the second time. */
export function beyond(state: CatalogState, { seenEpoch, seenPlanVersion }: Heartbeat): CatalogState {
  if (seenEpoch <= state.epoch && seenPlanVersion <= state.plan.version) return state;
  const epoch = Math.max(seenEpoch, state.epoch) + 1;
  const version = Math.max(seenPlanVersion, state.plan.version) + 1;
  const ranges = state.ranges.map((range) => ({ ...range, generation: epoch, targetEpoch: epoch }));
  return { ...state, epoch, ranges, plan: { ...state.plan, version, sweepVersion: version }, ended: undefined };
}

/** A shard that has another disk than before must not be enrolled until its old lease is over. */
export function enrol(state: CatalogState, { id, address, disk, disks }: Heartbeat): CatalogState {
  const known = state.members[id];
  if (known?.disk !== disk) {
    const hadRows = known && known.state !== 'drained' && known.state !== 'lost';
    const member: Member = { state: 'active', address, disk, disks, inherited: [] };
    return withMember(hadRows ? rebuilt(withoutRowsOf(state, id), known) : state, id, member);
  }
  if (known.state === 'lost') {
    const lostDisks = state.plan.lostDisks.filter((lost) => !wholeDisksOf(known).includes(lost));
    const plan = { ...state.plan, version: state.plan.version + 1, lostDisks };
    return withMember({ ...state, plan, refundedPages: undefined }, id, { ...known, state: 'active', address, disks });
  }
  const isSame = known.address === address && known.disks.join() === disks.join();
  return isSame || known.state === 'drained' ? state : withMember(state, id, { ...known, address, disks });
}

/** Only once the shard's lease is over. */
export function lose(state: CatalogState, id: string): CatalogState {
  const member = state.members[id] as Member;
  return withMember(rebuilt(withoutRowsOf(state, id), member), id, { ...member, state: 'lost' });
}

/** The shard that takes a draining one's WARC files, once nothing else is left there. */
export function heirOf(state: CatalogState, beat: Heartbeat): string | undefined {
  const { id } = beat;
  if (state.members[id]?.state !== 'draining' || beat.epoch !== state.epoch) return undefined;
  if (beat.working || beat.strays?.length !== 0 || beat.planVersion !== state.plan.version) return undefined;
  if (state.ranges.some(({ holder, source }) => holder === id || source === id)) return undefined;
  const active = Object.entries(state.members).filter(([, member]) => member.state === 'active');
  return active.sort(([, a], [, b]) => a.inherited.length - b.inherited.length)[0]?.[0];
}

export function retire(state: CatalogState, { id, figures }: Heartbeat, heirId: string): CatalogState {
  const [member, heir] = [state.members[id], state.members[heirId]] as [Member, Member];
  const inherited = [...heir.inherited, ...wholeDisksOf(member)];
  const disks = [...new Set([...heir.disks, ...member.disks])].sort();
  const retired = { pages: state.retired.pages + figures.pages, bytes: state.retired.bytes + figures.bytes };
  const members = { ...state.members, [heirId]: { ...heir, disks, inherited } };
  return withMember({ ...state, members, retired }, id, { ...member, state: 'drained', disks: [], inherited: [] });
}

/** Every seed and every stored link is offered again, and so the lost records are made anew. */
function rebuilt(state: CatalogState, lost: Member): CatalogState {
  const version = state.plan.version + 1;
  const lostDisks = [...new Set([...state.plan.lostDisks, ...wholeDisksOf(lost)])];
  const plan: Plan = { ...state.plan, version, sweepVersion: version, lostDisks };
  // The refund may have been for what the lost shard paid, which is given out again anyway. It is counted anew.
  return { ...state, plan, seeds: { ...state.seeds, delivered: 0 }, refundedPages: undefined, ended: undefined };
}

const wholeDisksOf = ({ disk, inherited }: Member): string[] => [disk, ...inherited];
