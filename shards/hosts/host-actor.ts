// Works through one host's queues for as long as it need not wait. Then it writes down when it is due again, and is
// dropped: a resting host costs no memory.
//
// Invariant: only a host's actor starts requests to it, and a host has one actor at a time.
import type { Address } from '../../src/web/url/address.js';
import type { Change, Place } from '../frontier/change.js';
import { entryOf, type LaneEntry } from '../frontier/derive.js';
import { crawlDelayOf, permissionFor } from '../frontier/robots.js';
import { variantRefusal } from '../learning/variants.js';
import { givenUp } from '../model/circuit-breaker.js';
import { lanePrefix, timeOfEntry, urlKeyOfEntry } from '../model/host-row.js';
import { hostKey, hostRecordsPrefix } from '../model/keys.js';
import { LANES, type Lane } from '../model/record.js';
import { judge } from '../policy/judge.js';
import { readyAtMs, restMs } from '../policy/pace.js';
import { SortedQueue } from '../store/sorted-queue.js';
import type { Crew, Errand } from '../visit/crew.js';
import { exchangeKeys } from '../visit/exchange.js';
import { refused } from '../visit/recheck.js';
import { refusedErrand, runErrand } from '../visit/side-request.js';
import { visit } from '../visit/visit.js';
import { decide, type Pause } from './host-turn.js';

// A host that needs no rest gives up its place after this many turns, if others are waiting for one.
const FAIR_TURNS = 100;
// A trip to the store's thread costs more than several reads, so a host that needs no rest reads its next records too.
const TURNS_BEFORE_READING_AHEAD = 6;
const READ_AHEAD = 24;
// Under --watch, something in `later` may always be due, and new pages would never get their turn behind it.
const WATCHING_LANES: readonly Lane[] = ['asset', 'page', 'later'];

/** What an actor asks of the scheduler. */
export interface Stage {
  errandsFor(host: string): Errand[] | undefined;
  lookUpRobots(address: Address): void;
  isLookingUp(origin: string): boolean;
  othersAreWaiting(): boolean;
  /** An actor has one place among the shard's open requests. For more, it borrows. */
  borrowPlace(): boolean;
  returnPlace(): void;
  /** Called inside the actor's last transaction. With `isParked`, the schedule must not bring the host back by itself. */
  retired(place: Place, dueAtMs: number | undefined, isParked: boolean, pause: Pause): void;
}

export class HostActor {
  #lanes?: Record<Lane, SortedQueue>;
  /** The entries that are being fetched. They stay in their lanes until their results are in. */
  readonly #openEntries = new Set<string>();
  #open = 0;
  #openPages = 0;
  #borrowed = 0;
  #maxOpen = 1;
  #turns = 0;
  #stirred = false;
  #wake?: () => void;

  constructor(
    readonly place: Place,
    private readonly crew: Crew,
    private readonly stage: Stage,
  ) {}

  async run(): Promise<void> {
    const { frontier } = this.crew;
    const lanes = await frontier.change([hostKey(this.place)], (change) => {
      const counts = change.host(this.place).lanes;
      const queue = (lane: Lane) =>
        new SortedQueue(frontier.writeBuffer, lanePrefix(this.place.host, lane), counts[lane]?.floor);
      this.#lanes = { asset: queue('asset'), later: queue('later'), page: queue('page') };
      return this.#lanes;
    });
    for (;;) {
      this.#stirred = false;
      const pause = await this.#takeTurn(lanes);
      if (!pause || this.#stirred) continue;
      if (this.#open === 0) return this.#retire(lanes, pause);
      await this.#untilStirred();
    }
  }

  #untilStirred(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  laneChanged(lane: Lane, entry: string, present: boolean): void {
    if (!present) {
      this.#lanes?.[lane].drop(entry);
      return;
    }
    this.#lanes?.[lane].added(entry);
    if (this.#open < this.#maxOpen) this.stir();
  }

  stir(): void {
    this.#stirred = true;
    this.#wake?.();
  }

  async #takeTurn(lanes: Record<Lane, SortedQueue>): Promise<Pause | undefined> {
    const { frontier, life } = this.crew;
    if (this.#open >= this.#maxOpen || !this.crew.mayFetch(this.place.range)) return { kind: 'busy' };
    if (this.#turns++ > FAIR_TURNS && this.stage.othersAreWaiting()) return { kind: 'busy' };
    if (frontier.writeBuffer.congested) await frontier.writeBuffer.committed();
    if (frontier.rules.plugin?.isBehind) await frontier.rules.plugin.caughtUp();

    const errand = this.stage.errandsFor(this.place.host)?.[0];
    if (errand) return frontier.change(exchangeKeys(errand.address), (change) => this.#turnForErrand(change, errand));

    if (this.crew.handover?.holdsBack(this)) return this.#untilStirred().then(() => undefined);

    const pagesGoFirst = frontier.rules.plan.pass?.watch && this.crew.quota.hasRoom;
    for (const lane of pagesGoFirst ? WATCHING_LANES : LANES) {
      const key = lanes[lane].peek(this.#openEntries) ?? (await lanes[lane].first(this.#openEntries));
      if (key === undefined || (lane === 'later' && timeOfEntry(key) > life.clock.nowMs())) continue;
      const rowKey = this.#rowKeyOf(key);
      const keys = [rowKey, ...exchangeKeys(frontier.rules.addressOf(urlKeyOfEntry(key)))];
      if (this.#turns > TURNS_BEFORE_READING_AHEAD && !frontier.writeBuffer.peek(rowKey)) {
        for (const entry of lanes[lane].front(READ_AHEAD)) keys.push(this.#rowKeyOf(entry));
      }
      return frontier.change(keys, (change) => this.#turnForEntry(change, { lane, key }, rowKey));
    }
    return { kind: 'empty' };
  }

  #rowKeyOf(entry: string): string {
    return hostRecordsPrefix(this.place) + urlKeyOfEntry(entry);
  }

  #turnForEntry(change: Change, entry: LaneEntry, rowKey: string): Pause | undefined {
    const { frontier, quota, life } = this.crew;
    if (!this.crew.mayFetch(this.place.range)) return { kind: 'busy' };
    const stored = change.record(rowKey);
    // The record is the truth: it may have changed since the entry was picked, and the plan since it was judged.
    if (!stored || entryOf(rowKey, stored)?.key !== entry.key) {
      this.#lanes?.[entry.lane].drop(entry.key);
      return undefined;
    }
    if (this.crew.requests.isVisiting(rowKey)) return { kind: 'busy' };
    const address = change.rules.addressOf(stored.url);
    const record = judge(stored, change.contextFor(address));
    if (change.rules.plugin?.isBehind) return undefined;
    if (entryOf(rowKey, record)?.key !== entry.key) {
      change.setRecord(rowKey, record);
      return undefined;
    }

    const host = change.host(this.place);
    this.#maxOpen = host.seeds && !host.sickness?.parks ? change.rules.settings.hostConcurrency : 1;
    const nowMs = life.clock.nowMs();
    const permission = permissionFor(change, address, nowMs);
    const step = decide({
      address,
      lane: entry.lane,
      host,
      permission,
      trap: entry.lane === 'page' ? variantRefusal(change, address, record) : undefined,
      rules: change.rules,
      nowMs,
      takenOverAtMs: frontier.ownership.takenOverAtMs(address.range),
      openPages: this.#openPages,
      hasQuota: quota.hasRoom,
      networkWaitMs: this.crew.requests.waitMs(address.host),
    });
    switch (step.kind) {
      case 'refuse':
        change.setRecord(rowKey, refused(change, address, record, step.refusal, nowMs));
        return undefined;
      case 'robots':
        this.stage.lookUpRobots(address);
        return step;
      case 'fetch':
        if (!this.#claimPlace()) return { kind: 'busy' };
        this.#track(visit(this.crew, change, { rowKey, record, address, isPage: entry.lane === 'page' }), entry);
        return undefined;
      default:
        return step;
    }
  }

  #turnForErrand(change: Change, errand: Errand): Pause | undefined {
    const { frontier, life } = this.crew;
    const { address } = errand;
    const errands = this.stage.errandsFor(address.host);
    if (errands?.[0] !== errand) return undefined;
    if (!this.crew.mayFetch(address.range)) return { kind: 'busy' };
    const nowMs = life.clock.nowMs();
    const refusal = givenUp(change.host(address).sickness, nowMs, change.rules.plan.sweepVersion);
    if (refusal) {
      errands.shift();
      const reason = change.host(address).sickness?.cause ?? refusal.reason;
      errand.answer(refusedErrand('BAD_RESPONSE', reason));
      return undefined;
    }
    const rest = restMs(address.host, crawlDelayOf(change, address), change.rules.settings);
    const restedAtMs = readyAtMs(change.host(address), frontier.ownership.takenOverAtMs(address.range), rest);
    const untilMs = Math.max(restedAtMs, nowMs + this.crew.requests.waitMs(address.host));
    if (nowMs < untilMs) return { kind: 'rest', untilMs };
    if (!this.#claimPlace()) return { kind: 'busy' };
    errands.shift();
    this.#track(runErrand(this.crew, change, address, errand.accept).then(errand.answer));
    return undefined;
  }

  #claimPlace(): boolean {
    if (this.#open === 0) return true;
    if (this.#open >= this.#maxOpen || !this.stage.borrowPlace()) return false;
    this.#borrowed++;
    return true;
  }

  #track(request: Promise<void>, entry?: LaneEntry): void {
    const pages = entry?.lane === 'page' ? 1 : 0;
    this.#open++;
    this.#openPages += pages;
    if (entry) this.#openEntries.add(entry.key);
    const ended = (): void => {
      this.#open--;
      this.#openPages -= pages;
      if (entry) this.#openEntries.delete(entry.key);
      if (this.#borrowed > 0) {
        this.#borrowed--;
        this.stage.returnPlace();
      }
      this.stir();
    };
    this.crew.life.watch(request.finally(ended));
  }

  /** Whatever was the matter may be over by the time this transaction runs, so it looks again. */
  #retire(lanes: Record<Lane, SortedQueue>, pause: Pause): Promise<void> {
    const { frontier, quota, life } = this.crew;
    return frontier.change([hostKey(this.place)], (change) => {
      const stored = change.host(this.place);
      const isParked =
        pause.kind === 'robots'
          ? this.stage.isLookingUp(pause.origin)
          : pause.kind === 'quota' && !quota.hasRoom && !stored.lanes.asset;
      if (pause.kind === 'quota' && isParked) quota.starved = true;
      const waitsForRetry = pause.kind === 'quota' && stored.lanes.later !== undefined;
      if (stored.dueAtMs === undefined || (isParked && !waitsForRetry) || !frontier.ownership.holds(this.place.range)) {
        this.stage.retired(this.place, stored.dueAtMs, true, pause);
        return;
      }

      const host = change.editHost(this.place);
      for (const lane of LANES) {
        const counted = host.lanes[lane];
        if (counted) host.lanes[lane] = { count: counted.count, floor: lanes[lane].floor };
      }
      const hasWorkNow = host.lanes.asset || (host.lanes.page && !isParked);
      const workAtMs = hasWorkNow ? 0 : timeOfEntry(lanes.later.floor);
      host.dueAtMs = Math.max(life.clock.nowMs(), workAtMs, pause.kind === 'rest' ? pause.untilMs : 0);
      this.stage.retired(this.place, host.dueAtMs, false, pause);
    });
  }
}
