// The catalog: it hears each heartbeat in turn, saves what follows from it, and only then answers with a lease.
//
// Invariant: a lease is granted only after the store has confirmed, since the heartbeat came, that no other catalog has
// taken over. A new catalog waits out one lease before it takes a range from anyone, so two can do no harm.
import type { Catalog, ShardPlace, Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Shard } from '../../proto/generated/shoal/v1/shard.js';
import { Chore, Life } from '../../src/base/life.js';
import type { Clock } from '../../src/ports/clock.js';
import type { CatalogBus, Heartbeat, HeartbeatReply, Lease } from '../../src/rpc/membership.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import type { Settings } from '../../src/settings/settings.js';
import { Confirmations, FEW_SHARDS } from './confirmations.js';
import type { DurableState } from './durable-state.js';
import { endingOf, TerminationDetector } from './finish.js';
import { type Heard, HeartbeatTracker, workingIds } from './heartbeat-tracker.js';
import { beyond, enrol, heirOf, lose, objectionTo, retire } from './members.js';
import { advanceMoves } from './moves.js';
import { freePages, lostPages, nextQuota, spentPages } from './quota.js';
import { deliverSeeds, hasSeedsToCome, waitsForSeeds } from './seed-log.js';
import { catalogService } from './service.js';
import type { CatalogState } from './state.js';
import { mapOf, type Report, statusOf } from './status.js';
import { forgotten } from './steering.js';

type CatalogPorts = Readonly<{
  clock: Clock;
  bus: CatalogBus;
  peer(shard: ShardPlace): Shard;
  leaseMs: number;
  lostAfterMs: number;
  /** Who this is, in a cluster. Without it, the directory's lock must keep every other catalog and shard away. */
  leader?: CatalogState['leader'];
  /** Hears of each state that has been saved. */
  onChange?(state: CatalogState, before: CatalogState): void;
}>;

const WAIT: HeartbeatReply = { kind: 'wait' };

export class CatalogNode {
  readonly service: Catalog;
  /** Rejects once the store has failed or another catalog has taken over. Then call `stop`, and open a new one. */
  readonly failed: Promise<never>;
  readonly #life: Life;
  readonly #tracker: HeartbeatTracker;
  readonly #termination: TerminationDetector;
  readonly #confirmations: Confirmations;
  readonly #seedDelivery: Chore;
  #settings: Settings;
  #deliveries = 0;
  #holdUntilMs = Number.NEGATIVE_INFINITY;

  /** Takes over from whichever catalog was in charge. */
  static async open(durable: DurableState, ports: CatalogPorts): Promise<CatalogNode> {
    const { leader } = ports;
    await durable.update((state) => (leader || state.leader ? { ...state, leader } : state));
    return new CatalogNode(durable, ports);
  }

  private constructor(
    private readonly durable: DurableState,
    private readonly ports: CatalogPorts,
  ) {
    const { clock, bus } = ports;
    let fail: (error: unknown) => void = () => {};
    this.failed = new Promise((_, reject) => {
      fail = reject;
    });
    this.failed.catch(() => {});
    const life = new Life(clock, fail);
    this.#life = life;
    this.#tracker = new HeartbeatTracker(clock, ports.leaseMs, ports.leader === undefined);
    this.#termination = new TerminationDetector(clock.nowMs());
    this.#confirmations = new Confirmations(durable, clock, ports.leaseMs);
    this.#seedDelivery = new Chore(life, () => deliverSeeds(durable, life, () => this.#nextSeedShard()));
    this.#settings = resolveSettings(durable.state.plan.given);
    this.service = catalogService({
      state: () => durable.state,
      status: async () => this.status(),
      durable: async () => durable,
      nowMs: () => clock.nowMs(),
    });

    durable.onFailure = (error) => life.fail(error);
    durable.onChange = (state, before) => this.#changed(state, before);
    bus.onBeat(async (beat) => {
      if (life.ended) return undefined;
      const arrival = this.#confirmations.arrive();
      if (ports.leader && workingIds(durable.state).length > FEW_SHARDS) await this.#confirmations.gather();
      if (life.ended) return undefined;
      return durable.inTurn(() => this.#hear(beat, arrival)).catch((error: unknown) => void life.fail(error));
    });
    bus.nudge();
    life.watch(this.#keepWatch());
  }

  status(): Status {
    const reportOf = (id: string): Report => {
      const { figures, heldBy, stall } = this.#tracker.get(id)?.beat ?? {};
      const presence = this.#tracker.isSilent(id) ? 'silent' : 'up';
      return { presence, figures, heldBy, stall, ...this.#tracker.restartsOf(id) };
    };
    return statusOf(this.durable.state, reportOf, true);
  }

  async stop(): Promise<void> {
    this.#life.end();
    await this.durable.close();
  }

  async #hear(beat: Heartbeat, arrival: number): Promise<HeartbeatReply | undefined> {
    const { durable, ports } = this;
    const known = durable.state.members[beat.id];
    const objection = objectionTo(beat, durable.state);
    if (objection !== undefined) return { kind: 'refused', reason: objection };
    if (this.#tracker.isStale(beat)) return undefined;
    // Its former self may still be fetching, or may be a second shard that was given the same id.
    const isUsurper = known !== undefined && known.disk !== beat.disk && !this.#tracker.leaseIsOver(beat.id);
    if (isUsurper || known?.state === 'forgotten') return WAIT;

    const isKnown = this.#termination.knows(beat);
    const heard = this.#tracker.hear(beat, isKnown || known?.disk !== beat.disk);
    let state = beyond(durable.state, beat);
    if (state !== durable.state && ports.leader) this.#holdUntilMs = ports.clock.monotonicMs() + ports.leaseMs;
    state = enrol(state, beat);
    if (isKnown) state = advanceMoves(state, beat);
    const heir = isKnown ? heirOf(state, beat) : undefined;
    if (heir !== undefined && beat.filesWith === heir) state = retire(state, beat, heir);
    // One shard at work shows that the crawl goes on, with no need to look at the others.
    const goesOn = beat.working && !state.ended && state.members[beat.id]?.state === 'active';
    if (!goesOn) state = this.#withEnding(state);

    if (state !== durable.state) await durable.save(state);
    else if (ports.leader) await this.#confirmations.confirmSince(arrival);
    if (state.seeds.delivered < state.seeds.batches) this.#seedDelivery.ask();
    if (state.members[beat.id]?.state === 'drained') return { kind: 'drained' };
    this.#tracker.leased(beat.id);
    return { ...this.#leaseFor(heard, isKnown), heir };
  }

  #leaseFor(heard: Heard, isKnown: boolean): Lease {
    const { state } = this.durable;
    const { beat } = heard;
    const { maxPages } = this.#settings;
    const others = workingIds(state).filter((id) => id !== beat.id);
    const pageQuota =
      maxPages === undefined
        ? undefined
        : nextQuota(heard, freePages(state, this.#tracker, maxPages) ?? 0, others.length + 1);
    // What is taken back may be spent already. It is free only once the shard says that it holds less.
    heard.pageQuota = Math.max(heard.pageQuota, pageQuota ?? 0);
    const timeUp = this.#timeIsUp();
    const isSetBack = this.ports.clock.monotonicMs() < this.#holdUntilMs;
    return {
      kind: 'lease',
      crawlId: state.crawlId,
      run: state.runStartedAtMs,
      leaseMs: this.ports.leaseMs,
      map: isKnown && beat.epoch === state.epoch ? undefined : mapOf(state),
      plan: isKnown && beat.planVersion === state.plan.version ? undefined : state.plan,
      hold: this.#isHeld(state) || timeUp || isSetBack,
      seedsToCome: hasSeedsToCome(state) || undefined,
      timeUp,
      ended: state.ended && true,
      round: this.#termination.round,
      pageQuota,
      bytesElsewhere: others.reduce(
        (sum, id) => sum + (this.#tracker.get(id)?.beat.figures.bytes ?? 0),
        state.retired.bytes - (state.recrawl?.bytesBefore ?? 0),
      ),
    };
  }

  #withEnding(state: CatalogState): CatalogState {
    const ids = workingIds(state);
    const beats = ids
      .flatMap((id) => this.#tracker.get(id)?.beat ?? [])
      .filter((beat) => this.#termination.knows(beat));
    if (beats.length < ids.length) return state;
    const { maxPages } = this.#settings;
    // Not what is granted: a shard may have yet to hear of its last grant.
    const spent = beats.map(({ figures }) => figures);
    const pagesAreSpent = spentPages(state, spent) - (state.refundedPages ?? 0) >= (maxPages ?? Infinity);
    const ended = endingOf(state, beats, { timeIsUp: this.#timeIsUp(), pagesAreSpent });
    if (!ended) return state.ended ? { ...state, ended } : state;

    const { round } = this.#termination;
    const isSure = this.#termination.confirms(beats);
    if (this.#termination.round !== round) this.ports.bus.nudge();
    const isNews = !state.ended || state.ended.stopReason !== ended.stopReason;
    if (!isSure) return state;
    const refundedPages = ended.stopReason === 'max-pages' ? lostPages(state, beats) : 0;
    if (refundedPages > (state.refundedPages ?? 0)) return { ...state, refundedPages, ended: undefined };
    if (!isNews) return state;
    const { recrawl } = state;
    const isOver = recrawl && beats.every(({ figures }) => !figures.again);
    return { ...state, ended, recrawl: isOver ? { ...recrawl, isOver } : recrawl };
  }

  #isHeld(state: CatalogState): boolean {
    return state.paused || waitsForSeeds(state, this.#settings);
  }

  #timeIsUp(): boolean {
    const { seeds, runStartedAtMs } = this.durable.state;
    return seeds.count > 0 && this.ports.clock.nowMs() - runStartedAtMs >= (this.#settings.maxTimeMs ?? Infinity);
  }

  #changed(state: CatalogState, before: CatalogState): void {
    if (state.plan !== before.plan) this.#settings = resolveSettings(state.plan.given);
    if (state.seeds.delivered < state.seeds.batches) this.#seedDelivery.ask();
    const concernsShards =
      state.epoch !== before.epoch ||
      state.plan !== before.plan ||
      this.#isHeld(state) !== this.#isHeld(before) ||
      hasSeedsToCome(state) !== hasSeedsToCome(before);
    if (concernsShards) this.ports.bus.nudge();
    this.ports.onChange?.(state, before);
  }

  /** The shards that are ready for seeds take turns. */
  #nextSeedShard(): Shard | undefined {
    const { state } = this.durable;
    const ready = mapOf(state).shards.filter(({ id }) => {
      const hasPlan = this.#tracker.get(id)?.beat.planVersion === state.plan.version;
      return hasPlan && !this.#tracker.isSilent(id) && state.ranges.some(({ holder }) => holder === id);
    });
    const shard = ready[this.#deliveries++ % ready.length];
    return shard && this.ports.peer(shard);
  }

  /** Silence brings no heartbeat to act on. */
  async #keepWatch(): Promise<void> {
    for (;;) {
      await this.durable.update((before) => {
        let state = this.#tracker.overdue(before, this.ports.lostAfterMs).reduce(forgotten, before);
        for (const [id, member] of Object.entries(state.members)) {
          if (member.state === 'forgotten' && this.#tracker.leaseIsOver(id)) state = lose(state, id);
        }
        return state;
      });
      await this.#life.sleep(this.ports.leaseMs / 5);
    }
  }
}
