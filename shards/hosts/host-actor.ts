import type { Life } from '../../src/base/life.js';
import type { HostTurns } from '../../src/ports/host-turns.js';
import type { Change } from '../frontier/change.js';
import { entryOf, type LaneEntry } from '../frontier/derive.js';
import type { Frontier } from '../frontier/frontier.js';
import type { RangeOwnership } from '../frontier/range-ownership.js';
import { crawlDelayOf, permissionFor } from '../frontier/robots.js';
import type { NetworkWatch } from '../learning/network-watch.js';
import { variantRefusal } from '../learning/variants.js';
import type { Logins } from '../login/logins.js';
import { givenUp } from '../model/circuit-breaker.js';
import { type HostRow, lanePrefix, timeOfEntry, urlKeyOfEntry } from '../model/host-row.js';
import { type HostRef, hostKey, hostRecordsPrefix } from '../model/keys.js';
import { LANES, type Lane, leadingClaim } from '../model/record.js';
import { judge } from '../policy/judge.js';
import { readyAtMs, restMs } from '../policy/pace.js';
import type { Rules } from '../policy/rules.js';
import { SortedQueue } from '../store/sorted-queue.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import { adoptCookies } from '../visit/credentials.js';
import { exchangeKeys } from '../visit/exchange.js';
import type { PageQuota } from '../visit/page-quota.js';
import { refused } from '../visit/recheck.js';
import { refusedReply, type SideRequest } from '../visit/side-request.js';
import type { Visitor } from '../visit/visit.js';
import type { Handover } from './handover.js';
import { decide, type Pause } from './host-turn.js';
import type { RobotsFetcher } from './robots-fetcher.js';

// A host that needs no rest gives up its slot after this many turns, if others are waiting for one.
const FAIR_TURNS = 100;
// A trip to the store's thread costs more than several reads, so a host reads its next records too. Thousands of hosts
// may rest with theirs in the cache, and one that has had many turns without a rest reads more.
const READ_AHEAD = 8;
const BUSY_READ_AHEAD = 24;
// Under --watch, something in `later` may always be due, and new pages would never get their turn behind it.
const WATCHING_LANES: readonly Lane[] = ['asset', 'page', 'later'];

/** With `isPrivate`, it is a login's, and is not archived. */
export type Errand = SideRequest & Readonly<{ isPrivate?: boolean }>;

/** What an actor asks of the scheduler. */
export interface Scheduling {
  sideRequestsFor(host: string): Errand[] | undefined;
  othersAreWaiting(): boolean;
  /** An actor has one of the shard's request slots. For more, it borrows. */
  borrowSlot(): boolean;
  returnSlot(): void;
  /** Called inside the actor's last transaction. With `isSuspended`, the schedule must not bring the host back by itself. */
  retired(ref: HostRef, dueAtMs: number | undefined, isSuspended: boolean, pause: Pause): void;
}

type Parts = Readonly<{
  life: Life;
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  ownership: RangeOwnership;
  quota: PageQuota;
  watch?: NetworkWatch;
  visitor: Visitor;
  robots: RobotsFetcher;
  logins: Logins;
  turns: HostTurns;
  handover?: Handover;
  rules(): Rules;
  mayFetch(range: number): boolean;
  /** Seeds are still loading, and a limit on pages must not be spent on links. */
  seedsGoFirst(): boolean;
}>;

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
    readonly ref: HostRef,
    private readonly parts: Parts,
    private readonly scheduler: Scheduling,
  ) {}

  async run(): Promise<void> {
    const { frontier, writeBuffer } = this.parts;
    const lanes = await frontier.change([hostKey(this.ref)], (change) => {
      const counts = change.host(this.ref).lanes;
      const queue = (lane: Lane) => new SortedQueue(writeBuffer, lanePrefix(this.ref.host, lane), counts[lane]?.floor);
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
    const { frontier, writeBuffer, rules, life } = this.parts;
    if (this.#open >= this.#maxOpen || !this.parts.mayFetch(this.ref.range)) return { kind: 'busy' };
    if (this.#turns++ > FAIR_TURNS && this.scheduler.othersAreWaiting()) return { kind: 'busy' };
    if (writeBuffer.congested) await writeBuffer.committed();
    if (rules().plugin?.isBehind) await rules().plugin?.caughtUp();

    const request = this.scheduler.sideRequestsFor(this.ref.host)?.[0];
    if (request)
      return frontier.change(exchangeKeys(request.address), (change) => this.#turnForSideRequest(change, request));

    if (this.parts.handover?.holdsBack(this)) return this.#untilStirred().then(() => undefined);

    const pagesGoFirst = rules().plan.pass?.watch && this.parts.quota.hasRoom;
    for (const lane of pagesGoFirst ? WATCHING_LANES : LANES) {
      const key = lanes[lane].peek(this.#openEntries) ?? (await lanes[lane].first(this.#openEntries));
      if (key === undefined || (lane === 'later' && timeOfEntry(key) > life.clock.nowMs())) continue;
      const rowKey = this.#rowKeyOf(key);
      const keys = [rowKey, ...exchangeKeys(rules().addressOf(urlKeyOfEntry(key)))];
      if (writeBuffer.mustLoad(rowKey)) {
        const count = this.#turns > READ_AHEAD ? BUSY_READ_AHEAD : READ_AHEAD;
        for (const entry of lanes[lane].front(count)) keys.push(this.#rowKeyOf(entry));
      }
      return frontier.change(keys, (change) => this.#turnForEntry(change, { lane, key }, rowKey));
    }
    return { kind: 'empty' };
  }

  #rowKeyOf(entry: string): string {
    return hostRecordsPrefix(this.ref) + urlKeyOfEntry(entry);
  }

  #turnForEntry(change: Change, entry: LaneEntry, rowKey: string): Pause | undefined {
    const { ownership, quota, life } = this.parts;
    if (!this.parts.mayFetch(this.ref.range)) return { kind: 'busy' };
    const stored = change.record(rowKey);
    // The record is the truth: it may have changed since the entry was picked, and the plan since it was judged.
    if (!stored || entryOf(rowKey, stored)?.key !== entry.key) {
      this.#lanes?.[entry.lane].drop(entry.key);
      return undefined;
    }
    const address = change.rules.addressOf(stored.url);
    const { visitor, logins } = this.parts;
    if (logins.isHolding(this.ref, address.site)) return { kind: 'login', site: address.site };
    if (visitor.isVisiting(rowKey)) return { kind: 'busy' };
    if (adoptCookies(change, address)) return undefined;
    const record = judge(stored, change.contextFor(address));
    if (change.rules.plugin?.isBehind) return undefined;
    if (entryOf(rowKey, record)?.key !== entry.key) {
      change.setRecord(rowKey, record);
      return undefined;
    }

    const host = change.host(this.ref);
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
      takenOverAtMs: ownership.takenOverAtMs(address.range),
      openPages: this.#openPages,
      hasQuota: quota.hasRoom,
      yieldsToSeeds: this.parts.seedsGoFirst() && leadingClaim(record).depth > 0,
      networkWaitMs: this.parts.watch?.waitMs(address.host) ?? 0,
    });
    switch (step.kind) {
      case 'refuse': {
        const effects = refused(record, step.refusal, nowMs, change.contextFor(address));
        change.setRecord(rowKey, effects.record);
        if (effects.counts) change.count(effects.counts);
        return undefined;
      }
      case 'robots':
        this.parts.robots.lookUp(address, host);
        return step;
      case 'fetch': {
        const job = { rowKey, record, address, isPage: entry.lane === 'page' };
        if (logins.holdsBack(change, job)) return { kind: 'login', site: address.site };
        const pause = this.#claimTurn(restMs(address.host, permission?.crawlDelayMs, change.rules.settings), nowMs);
        if (pause) return pause;
        this.#track(visitor.visit(change, job), entry);
        return undefined;
      }
      default:
        return step;
    }
  }

  #turnForSideRequest(change: Change, request: Errand): Pause | undefined {
    const { ownership, life } = this.parts;
    const { address } = request;
    const sideRequests = this.scheduler.sideRequestsFor(address.host);
    if (sideRequests?.[0] !== request) return undefined;
    if (!this.parts.mayFetch(address.range)) return { kind: 'busy' };
    const nowMs = life.clock.nowMs();
    const refusal = givenUp(change.host(address).sickness, nowMs, change.rules.plan.sweepVersion);
    if (refusal) {
      sideRequests.shift();
      const reason = change.host(address).sickness?.cause ?? refusal.reason;
      request.answer(refusedReply('BAD_RESPONSE', reason));
      return undefined;
    }
    const rest = restMs(address.host, crawlDelayOf(change, address), change.rules.settings);
    const restedAtMs = readyAtMs(change.host(address), ownership.takenOverAtMs(address.range), rest);
    const untilMs = Math.max(restedAtMs, nowMs + (this.parts.watch?.waitMs(address.host) ?? 0));
    if (nowMs < untilMs) return { kind: 'rest', untilMs };
    const pause = this.#claimTurn(rest, nowMs);
    if (pause) return pause;
    sideRequests.shift();
    const { visitor } = this.parts;
    const { wish, isPrivate } = request;
    const reply =
      wish && isPrivate ? visitor.privateRequest(change, address, wish) : visitor.sideRequest(change, address, wish);
    this.#track(reply.then(request.answer));
    return undefined;
  }

  /** Takes a request slot, and the host's turn among the crawls that share it. `#track` gives both back. */
  #claimTurn(rest: number, nowMs: number): Pause | undefined {
    const borrows = this.#open > 0;
    if (borrows && (this.#open >= this.#maxOpen || !this.scheduler.borrowSlot())) return { kind: 'busy' };
    const waitMs = this.parts.turns.begin(this.ref.host, rest);
    if (waitMs > 0) {
      if (borrows) this.scheduler.returnSlot();
      return { kind: 'rest', untilMs: nowMs + waitMs };
    }
    if (borrows) this.#borrowed++;
    return undefined;
  }

  #track(request: Promise<void>, entry?: LaneEntry): void {
    const pages = entry?.lane === 'page' ? 1 : 0;
    this.#open++;
    this.#openPages += pages;
    if (entry) this.#openEntries.add(entry.key);
    const ended = (): void => {
      this.parts.turns.end(this.ref.host);
      this.#open--;
      this.#openPages -= pages;
      if (entry) this.#openEntries.delete(entry.key);
      if (this.#borrowed > 0) {
        this.#borrowed--;
        this.scheduler.returnSlot();
      }
      this.stir();
    };
    this.parts.life.watch(request.finally(ended));
  }

  /** Whatever was the matter may be over by the time this transaction runs, so it looks again. */
  #retire(lanes: Record<Lane, SortedQueue>, pause: Pause): Promise<void> {
    const { frontier, quota, life } = this.parts;
    return frontier.change([hostKey(this.ref)], (change) => {
      const stored = change.host(this.ref);
      const isSuspended = this.#isSuspended(pause, stored);
      if (pause.kind === 'quota' && isSuspended) quota.starved = true;
      const waitsForRetry = pause.kind === 'quota' && stored.lanes.later !== undefined;
      if (stored.dueAtMs === undefined || (isSuspended && !waitsForRetry) || !change.holds(this.ref.range)) {
        this.scheduler.retired(this.ref, stored.dueAtMs, true, pause);
        return;
      }

      const host = change.editHost(this.ref);
      for (const lane of LANES) {
        const counted = host.lanes[lane];
        if (!counted) continue;
        host.lanes[lane] = { count: counted.count, floor: lanes[lane].floor };
        lanes[lane].park();
      }
      const hasWorkNow = host.lanes.asset || (host.lanes.page && !isSuspended);
      const workAtMs = hasWorkNow ? 0 : timeOfEntry(lanes.later.floor);
      host.dueAtMs = Math.max(life.clock.nowMs(), workAtMs, pause.kind === 'rest' ? pause.untilMs : 0);
      this.scheduler.retired(this.ref, host.dueAtMs, false, pause);
    });
  }

  #isSuspended(pause: Pause, host: Readonly<HostRow>): boolean {
    const { robots, logins, quota, seedsGoFirst } = this.parts;
    switch (pause.kind) {
      case 'robots':
        return robots.isLookingUp(pause.origin);
      case 'login':
        return logins.isHolding(this.ref, pause.site);
      case 'quota':
        return !quota.hasRoom && !host.lanes.asset;
      case 'seeds':
        // What has stirred it since its last turn may be a seed.
        return seedsGoFirst() && !host.lanes.asset && !this.#stirred;
      default:
        return false;
    }
  }
}
