// When a crawl has ended.
//
// Heartbeats come from different moments, and a link can be on its way from a shard that reports late to one that
// reported early. So when all look settled, each is asked again. If none has committed anything in between, there
// was one moment at which all were settled, and after such a moment nothing can start.
import type { Heartbeat } from '../../src/rpc/membership.js';
import { hasMoves } from './moves.js';
import { hasSeedsToCome } from './seed-log.js';
import type { CatalogState } from './state.js';

type Ending = NonNullable<CatalogState['ended']>;
type Limits = Readonly<{ timeIsUp: boolean; pagesAreSpent: boolean }>;

/** How the crawl has ended, if these heartbeats, one from every working shard, were of one moment. */
export function endingOf(state: CatalogState, beats: readonly Heartbeat[], limits: Limits): Ending | undefined {
  if (beats.length === 0 || hasSeedsToCome(state)) return undefined;
  let stopReason: string | undefined;
  let stopDetail: string | undefined;
  for (const beat of beats) {
    if (beat.epoch !== state.epoch || beat.planVersion !== state.plan.version) return undefined;
    if (beat.working || beat.strays?.length !== 0) return undefined;
    // A guess at a sitemap is in no count. Only its host's place in the schedule shows that it waits.
    if (!beat.figures.byOutcome.QUEUED && !beat.figures.again && !beat.waiting) continue;
    const reason = reasonToStop(beat, limits);
    if (reason === undefined) return undefined;
    if (reason === 'login') {
      // The shard has yet to hear that the crawl was resumed.
      if (beat.loginFault?.run !== state.runStartedAtMs) return undefined;
      [stopReason, stopDetail] = [reason, beat.loginFault.text];
    }
    stopReason ??= reason;
  }
  const isLeaving = Object.values(state.members).some(({ state }) => state === 'draining' || state === 'forgotten');
  return isLeaving || hasMoves(state) ? undefined : { stopReason, ...(stopDetail && { stopDetail }) };
}

function reasonToStop({ heldBy, waiting, wantsPages }: Heartbeat, limits: Limits): string | undefined {
  if (heldBy === 'login') return heldBy;
  if (limits.timeIsUp) return 'max-time';
  if (heldBy === 'min-free' || heldBy === 'max-bytes') return heldBy;
  return !waiting && wantsPages && limits.pagesAreSpent ? 'max-pages' : undefined;
}

/** The two rounds of heartbeats. */
export class TerminationDetector {
  /** Goes out with every lease, and comes back in the next heartbeat. */
  round: number;
  #asked?: string;

  /** `firstRound` must be one that no earlier catalog has used. */
  constructor(private readonly firstRound: number) {
    this.round = firstRound;
  }

  /** Whether the shard has had a lease from this catalog. Until then, its epoch may be another catalog's. */
  knows(beat: Heartbeat): boolean {
    return beat.round >= this.firstRound && beat.round <= this.round;
  }

  /** To be called with heartbeats that all look settled. It begins a new round unless they confirm the last. */
  confirms(beats: readonly Heartbeat[]): boolean {
    const marks = beats.map(({ id, boot, commits }) => `${id} ${boot} ${commits}`).join();
    if (marks === this.#asked) return beats.every((beat) => beat.round === this.round);
    this.#asked = marks;
    this.round++;
    return false;
  }
}
