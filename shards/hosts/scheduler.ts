// Gives the shard's request slots to the hosts that are due, the longest waiting first. The schedule is on disk, and only
// its head is in memory.
//
// A host that waits for something other than time (a robots.txt, a login, page quota, seeds, its range) is suspended: its entry stays on
// disk and is dropped from memory, until `wake` or `rewind` brings it back.
import type { ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import { Chore, type Life } from '../../src/base/life.js';
import type { Cancel } from '../../src/ports/clock.js';
import type { Address } from '../../src/web/url/address.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import type { Frontier } from '../frontier/frontier.js';
import { scheduleKey, splitScheduleKey } from '../model/host-row.js';
import { type HostRef, hostKey, SCHEDULE_PREFIX } from '../model/keys.js';
import type { Lane } from '../model/record.js';
import { SortedQueue } from '../store/sorted-queue.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import type { PageQuota } from '../visit/page-quota.js';
import type { Requests } from '../visit/requests.js';
import type { Errand, HostActor, Scheduling } from './host-actor.js';
import type { Pause } from './host-turn.js';
import type { RobotsFetcher } from './robots-fetcher.js';
import { TimeSlices } from './time-slices.js';

// A shard that is short of CPU has long turns of the event loop, and so starts only the requests that it can see to. If
// it filled every slot, each visit would wait for the others at every step, and last long enough to reach V8's old space.
const STARTS_PER_TURN = 8;

type Parts = Readonly<{
  life: Life;
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  quota: PageQuota;
  robots: RobotsFetcher;
  requests: Pick<Requests, 'isConnected'>;
  isOpen(): boolean;
  mayFetch(range: number): boolean;
  maxSlots(): number;
  newActor(ref: HostRef): HostActor;
}>;

export class Scheduler implements Scheduling {
  readonly #actors = new Map<string, HostActor>();
  readonly #runs = new Set<Promise<void>>();
  readonly #schedule: SortedQueue;
  readonly #sideRequests = new Map<string, Errand[]>();
  /** First go the hosts with a side request, and those that have rested within a time slice and still have a connection. */
  readonly #urgent = new Map<string, HostRef>();
  /** Then the rest of those in a slice, which each cost a handshake. The schedule comes last. */
  readonly #unconnected = new Map<string, HostRef>();
  readonly #slices = new TimeSlices();
  readonly #chore: Chore;
  #borrowed = 0;
  /** Of actors, in this turn of the event loop. */
  #starts = 0;
  #alarm?: Readonly<{ atMs: number; cancel: Cancel }>;

  constructor(
    private readonly parts: Parts,
    onCalm: () => void,
  ) {
    this.#schedule = new SortedQueue(parts.writeBuffer, SCHEDULE_PREFIX, SCHEDULE_PREFIX);
    this.#chore = new Chore(
      parts.life,
      () => this.#fillSlots(),
      () => this.#actors.size === 0 && onCalm(),
    );
  }

  get working(): boolean {
    return this.#actors.size > 0 || this.#chore.busy || this.#isTurnUsedUp;
  }

  get waiting(): boolean {
    const hasHosts = this.#schedule.peek() !== undefined || !this.#schedule.complete;
    return hasHosts || this.#actors.size > 0 || this.#sideRequests.size > 0 || this.parts.robots.size > 0;
  }

  activeRanges(): Set<number> {
    return new Set([...this.#actors.values()].map(({ ref }) => ref.range));
  }

  /** Once no request may start, this resolves when the open ones have been recorded. */
  async allRetired(): Promise<void> {
    await Promise.allSettled(this.#runs);
  }

  /** To be called when what may be fetched has changed. */
  review(): void {
    for (const [host, sideRequests] of this.#sideRequests) {
      if (sideRequests[0] && this.parts.mayFetch(sideRequests[0].address.range)) continue;
      this.#sideRequests.delete(host);
      for (const request of sideRequests) request.answer(undefined);
    }
    this.#chore.ask();
  }

  rewind(): void {
    this.parts.quota.starved = false;
    this.#schedule.rewind();
    this.#chore.ask();
  }

  async wake(ref: HostRef): Promise<void> {
    await this.parts.frontier.change([hostKey(ref)], (change) => {
      const { dueAtMs } = change.host(ref);
      if (dueAtMs !== undefined) this.#schedule.added(scheduleKey(ref.host, dueAtMs));
      this.#actors.get(ref.host)?.stir();
    });
    this.#chore.ask();
  }

  sideRequest(address: Address, wish?: ResourceWish, isPrivate = false): Promise<ErrandReply | undefined> {
    if (!this.parts.mayFetch(address.range)) return Promise.resolve(undefined);
    return new Promise((answer) => {
      this.#sideRequests.set(address.host, [
        ...(this.#sideRequests.get(address.host) ?? []),
        { address, wish, answer, isPrivate },
      ]);
      this.#urge(address);
    });
  }

  laneChanged(host: string, lane: Lane, entry: string, present: boolean): void {
    this.#actors.get(host)?.laneChanged(lane, entry, present);
  }

  scheduleChanged(entry: string, present: boolean): void {
    if (!present) {
      this.#schedule.drop(entry);
    } else if (!this.#actors.has(splitScheduleKey(entry).host)) {
      this.#schedule.added(entry);
      this.#chore.ask();
    }
  }

  sideRequestsFor(host: string): Errand[] | undefined {
    return this.#sideRequests.get(host);
  }

  othersAreWaiting(): boolean {
    if (this.#hasSlot && !this.#isTurnUsedUp) return false;
    if (this.#urgent.size + this.#unconnected.size > 0) return true;
    const next = this.#schedule.peek();
    if (next === undefined) return !this.#schedule.complete;
    return splitScheduleKey(next).dueAtMs <= this.parts.life.clock.nowMs();
  }

  borrowSlot(): boolean {
    if (!this.#hasSlot) return false;
    this.#borrowed++;
    return true;
  }

  returnSlot(): void {
    this.#borrowed--;
    this.#chore.ask();
  }

  retired(ref: HostRef, dueAtMs: number | undefined, isSuspended: boolean, pause: Pause): void {
    const { life, quota } = this.parts;
    this.#actors.delete(ref.host);
    if (dueAtMs !== undefined && !isSuspended) this.#schedule.added(scheduleKey(ref.host, dueAtMs));
    if (!this.#sideRequests.get(ref.host)?.length) this.#sideRequests.delete(ref.host);
    else life.after(pause.kind === 'rest' ? pause.untilMs - life.clock.nowMs() : 0, () => this.#urge(ref));
    // A host that waits for its robots.txt and is not suspended has just got it.
    const goesOn = !isSuspended && (pause.kind === 'rest' || pause.kind === 'robots');
    if (dueAtMs !== undefined && goesOn) this.#keepPriority(ref, dueAtMs);
    else this.#slices.end(ref.host);
    // A request that was answered with a redirect has given its page back.
    if (quota.starved && quota.hasRoom) this.rewind();
    this.#chore.ask();
  }

  get #hasSlot(): boolean {
    return this.#actors.size + this.#borrowed < this.parts.maxSlots();
  }

  get #isTurnUsedUp(): boolean {
    return this.#starts === STARTS_PER_TURN;
  }

  #keepPriority(ref: HostRef, dueAtMs: number): void {
    const { life } = this.parts;
    const restMs = dueAtMs - life.clock.nowMs();
    if (!this.#slices.outlasts(ref.host, restMs)) return;
    life.after(restMs, () => {
      const first = this.#schedule.peek();
      const isBehind = first === undefined ? !this.#schedule.complete : splitScheduleKey(first).dueAtMs < dueAtMs;
      const isConnected = this.parts.requests.isConnected(ref.host);
      const ahead = this.#urgent.size + (isConnected ? 0 : this.#unconnected.size);
      if (!isBehind || !this.#slices.joins(ref.host, ahead)) return;
      (isConnected ? this.#urgent : this.#unconnected).set(ref.host, ref);
      this.#chore.ask();
    });
  }

  #urge(ref: HostRef): void {
    const actor = this.#actors.get(ref.host);
    if (actor) {
      actor.stir();
    } else if (this.#sideRequests.has(ref.host)) {
      this.#urgent.set(ref.host, ref);
      this.#chore.ask();
    }
  }

  async #fillSlots(): Promise<void> {
    while (this.#hasSlot && !this.#isTurnUsedUp && !this.parts.life.ended) {
      const [first] = (this.#urgent.size > 0 ? this.#urgent : this.#unconnected).values();
      if (first) {
        this.#urgent.delete(first.host);
        this.#unconnected.delete(first.host);
        this.#activate(first);
        continue;
      }
      const entry = this.#schedule.peek();
      if (entry === undefined) {
        if (this.#schedule.complete) return;
        await this.#schedule.readMore();
        continue;
      }
      if (!this.parts.isOpen() || this.parts.robots.isFull) return;
      const { host, dueAtMs } = splitScheduleKey(entry);
      if (dueAtMs > this.parts.life.clock.nowMs()) return this.#setAlarm(dueAtMs);
      this.#schedule.drop(entry);
      this.#activate({ host, range: rangeOf(siteOf(host)) });
    }
  }

  #activate(ref: HostRef): void {
    if (this.#actors.has(ref.host)) return;
    if (!this.parts.mayFetch(ref.range)) {
      this.#slices.end(ref.host);
      return;
    }
    if (this.#starts++ === 0) this.parts.life.after(0, () => this.#beginTurn());
    const actor = this.parts.newActor(ref);
    this.#actors.set(ref.host, actor);
    const run = actor.run().finally(() => this.#runs.delete(run));
    this.#runs.add(run);
    this.parts.life.watch(run);
  }

  #beginTurn(): void {
    const wasHeldBack = this.#isTurnUsedUp;
    this.#starts = 0;
    if (wasHeldBack) this.#chore.ask();
  }

  #setAlarm(atMs: number): void {
    if (this.#alarm && this.#alarm.atMs <= atMs) return;
    const { life } = this.parts;
    this.#alarm?.cancel();
    const cancel = life.after(atMs - life.clock.nowMs(), () => {
      this.#alarm = undefined;
      this.#chore.ask();
    });
    this.#alarm = { atMs, cancel };
  }
}
