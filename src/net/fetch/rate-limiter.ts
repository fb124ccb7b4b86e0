// Lets requests out at the pace of --address-rate, --max-rate and --max-bandwidth, in the order that they came.
//
// Invariant: few requests wait for any one address. The rest are turned away with a time to come back, so that a
// thousand hosts on one server cannot take every place among the open requests.
import { BoundedCache } from '../../base/bounded-cache.js';
import type { Cancel, Clock } from '../../ports/clock.js';
import type { Pacer } from '../../ports/fetcher.js';

/** Each is for a second. One that is absent is no limit. */
export type Rates = Readonly<{ address?: number; loopbackAddress?: number; requests?: number; bytes?: number }>;

/** One is enough to use each of the address's turns, since those turned away come back one for each turn. */
const MAX_WAITING_PER_ADDRESS = 1;
/** Timers fire late. Turns missed within this long are made up, or a high rate could not be reached. */
const CATCH_UP_MS = 10;
/** A host that was turned away tries again within this long, in case the crowd has left or the rate has risen. */
const MAX_AWAY_MS = 10 * 60_000;
/** The wait is cut into steps of this length, to notice a pause. */
const MAX_SLEEP_MS = 1000;
/** An address is forgotten after some thousands of others, and may then get one request early. */
const MAX_ADDRESSES = 50_000;

type Lane = { readonly isLoopback: boolean; nextAtMs: number; lastReturnAtMs: number; waiting: number };
type Waiter = Readonly<{ lane: Lane | undefined; go(): void; turnAway(forMs: number): void }>;

export class RateLimiter {
  #rates: Rates = {};
  readonly #lanes = new BoundedCache<string, Lane>(MAX_ADDRESSES);
  readonly #waiters = new Set<Waiter>();
  #nextAtMs = 0;
  /** When the bytes received so far will have been paid for. */
  #paidAtMs = 0;
  #cancelAlarm: Cancel | undefined;

  /** While `isOpen` gives false, the requests that wait are turned away. */
  constructor(
    private readonly clock: Clock,
    private readonly isOpen: () => boolean,
  ) {}

  configure(rates: Rates): void {
    if (rates.bytes !== this.#rates.bytes) this.#paidAtMs = 0;
    this.#rates = rates;
    this.#admit();
  }

  /** For one request. If `turnAway` is called, the request must be aborted. */
  pacer(turnAway: (forMs: number) => void): Pacer {
    return {
      awaitTurn: (address, go) => this.#enter({ lane: this.#laneOf(address), go, turnAway }),
      received: (bytes) => this.#charge(bytes),
    };
  }

  #enter(waiter: Waiter): Cancel | undefined {
    const { lane } = waiter;
    const nowMs = this.clock.monotonicMs();
    if (this.#waiters.size > 0) this.#admit();
    if (this.#sharedTurnAtMs <= nowMs && (lane?.nextAtMs ?? 0) <= nowMs) {
      this.#pass(lane, nowMs);
      return undefined;
    }
    if (lane !== undefined && lane.waiting >= MAX_WAITING_PER_ADDRESS) {
      const gapMs = Math.max(this.#gapMs(lane), 1000 / (this.#rates.requests ?? Infinity));
      const returnAtMs = Math.max(lane.lastReturnAtMs + gapMs, lane.nextAtMs, this.#sharedTurnAtMs);
      lane.lastReturnAtMs = Math.min(returnAtMs, nowMs + MAX_AWAY_MS);
      waiter.turnAway(Math.ceil(lane.lastReturnAtMs - nowMs));
      return () => {};
    }
    if (lane !== undefined) lane.waiting++;
    this.#waiters.add(waiter);
    this.#admit(waiter);
    return () => {
      this.#leave(waiter);
      if (this.#waiters.size === 0) this.#cancelAlarm?.();
    };
  }

  /** Lets out those whose turn has come, and sets the alarm for the next. `newcomer` is not yet ready to be called. */
  #admit(newcomer?: Waiter): void {
    const nowMs = this.clock.monotonicMs();
    const calls: (() => void)[] = [];
    const isOpen = this.#waiters.size > 0 && this.isOpen();
    let soonestMs = Infinity;
    for (const waiter of this.#waiters) {
      const atMs = Math.max(this.#sharedTurnAtMs, waiter.lane?.nextAtMs ?? 0);
      if (waiter === newcomer || (isOpen && atMs > nowMs)) {
        soonestMs = Math.min(soonestMs, atMs);
        if (atMs === this.#sharedTurnAtMs) break; // Nobody behind it can go sooner.
        continue;
      }
      this.#leave(waiter);
      if (isOpen) this.#pass(waiter.lane, nowMs);
      calls.push(isOpen ? waiter.go : () => waiter.turnAway(0));
    }
    this.#cancelAlarm?.();
    if (this.#waiters.size > 0) {
      this.#cancelAlarm = this.clock.after(Math.min(Math.ceil(soonestMs - nowMs), MAX_SLEEP_MS), () => this.#admit());
    }
    for (const call of calls) call();
  }

  #leave(waiter: Waiter): void {
    if (this.#waiters.delete(waiter) && waiter.lane !== undefined) waiter.lane.waiting--;
  }

  #pass(lane: Lane | undefined, nowMs: number): void {
    this.#nextAtMs = turnAfter(this.#nextAtMs, nowMs, 1000 / (this.#rates.requests ?? Infinity));
    if (lane !== undefined) lane.nextAtMs = turnAfter(lane.nextAtMs, nowMs, this.#gapMs(lane));
  }

  #charge(bytes: number): number {
    if (this.#rates.bytes === undefined) return 0;
    const nowMs = this.clock.monotonicMs();
    this.#paidAtMs = Math.max(this.#paidAtMs, nowMs - CATCH_UP_MS) + (bytes * 1000) / this.#rates.bytes;
    return Math.max(0, this.#paidAtMs - nowMs);
  }

  get #sharedTurnAtMs(): number {
    return Math.max(this.#nextAtMs, this.#paidAtMs);
  }

  #gapMs({ isLoopback }: Pick<Lane, 'isLoopback'>): number {
    return 1000 / ((isLoopback ? this.#rates.loopbackAddress : this.#rates.address) ?? Infinity);
  }

  #laneOf(address: string | undefined): Lane | undefined {
    if (address === undefined) return undefined;
    const isLoopback = address.startsWith('127.') || address === '::1';
    if (this.#gapMs({ isLoopback }) === 0) return undefined;
    const lane = this.#lanes.get(address) ?? { isLoopback, nextAtMs: 0, lastReturnAtMs: 0, waiting: 0 };
    this.#lanes.set(address, lane);
    return lane;
  }
}

function turnAfter(dueAtMs: number, nowMs: number, gapMs: number): number {
  return gapMs === 0 ? 0 : (nowMs - dueAtMs <= CATCH_UP_MS ? dueAtMs : nowMs) + gapMs;
}
