// Gives the shard's places to the hosts that are due, the longest waiting first. The schedule is on disk, and only
// its head is in memory.
//
// A host that waits for something other than time (a robots.txt, page quota, its range) is parked: its entry stays on
// disk and is dropped from memory, until `wake` or `rewind` brings it back.
import type { ErrandReply } from '../../proto/generated/shoal/v1/shard.js';
import { Chore } from '../../src/base/life.js';
import type { Cancel } from '../../src/ports/clock.js';
import type { Address } from '../../src/web/url/address.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import type { Place } from '../frontier/change.js';
import { scheduleKey, splitScheduleKey } from '../model/host-row.js';
import { hostKey, SCHEDULE_PREFIX } from '../model/keys.js';
import type { Lane } from '../model/record.js';
import { SortedQueue } from '../store/sorted-queue.js';
import type { Crew, Errand } from '../visit/crew.js';
import { HostActor, type Stage } from './host-actor.js';
import type { Pause } from './host-turn.js';
import type { RobotsFetcher } from './robots-fetcher.js';
import { Stints } from './stints.js';

export class Scheduler implements Stage {
  readonly #actors = new Map<string, HostActor>();
  readonly #runs = new Set<Promise<void>>();
  readonly #schedule: SortedQueue;
  readonly #errands = new Map<string, Errand[]>();
  /** Hosts with an errand, and those that have rested within a stint. They go before the schedule. */
  readonly #urgent = new Map<string, Place>();
  readonly #stints = new Stints();
  readonly #chore: Chore;
  #borrowed = 0;
  #alarm?: Readonly<{ atMs: number; cancel: Cancel }>;

  constructor(
    private readonly crew: Crew,
    private readonly robots: RobotsFetcher,
    private readonly isOpen: () => boolean,
    onCalm: () => void,
  ) {
    this.#schedule = new SortedQueue(crew.frontier.writeBuffer, SCHEDULE_PREFIX, SCHEDULE_PREFIX);
    this.#chore = new Chore(
      crew.life,
      () => this.#fillPlaces(),
      () => this.#actors.size === 0 && onCalm(),
    );
  }

  get working(): boolean {
    return this.#actors.size > 0 || this.#chore.busy;
  }

  get waiting(): boolean {
    const hasHosts = this.#schedule.peek() !== undefined || !this.#schedule.complete;
    return hasHosts || this.#actors.size > 0 || this.#errands.size > 0 || this.robots.size > 0;
  }

  activeRanges(): Set<number> {
    return new Set([...this.#actors.values()].map(({ place }) => place.range));
  }

  /** Once no request may start, this resolves when the open ones have been recorded. */
  async allRetired(): Promise<void> {
    await Promise.allSettled(this.#runs);
  }

  /** To be called when what may be fetched has changed. */
  review(): void {
    for (const [host, errands] of this.#errands) {
      if (errands[0] && this.crew.mayFetch(errands[0].address.range)) continue;
      this.#errands.delete(host);
      for (const errand of errands) errand.answer(undefined);
    }
    this.#chore.ask();
  }

  rewind(): void {
    this.crew.quota.starved = false;
    this.#schedule.rewind();
    this.#chore.ask();
  }

  async wake(place: Place): Promise<void> {
    await this.crew.frontier.change([hostKey(place)], (change) => {
      const { dueAtMs } = change.host(place);
      if (dueAtMs !== undefined) this.#schedule.added(scheduleKey(place.host, dueAtMs));
      this.#actors.get(place.host)?.stir();
    });
    this.#chore.ask();
  }

  errand(address: Address, accept?: string): Promise<ErrandReply | undefined> {
    if (!this.crew.mayFetch(address.range)) return Promise.resolve(undefined);
    return new Promise((answer) => {
      this.#errands.set(address.host, [...(this.#errands.get(address.host) ?? []), { address, accept, answer }]);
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

  errandsFor(host: string): Errand[] | undefined {
    return this.#errands.get(host);
  }

  lookUpRobots(address: Address): void {
    this.robots.lookUp(address);
  }

  isLookingUp(origin: string): boolean {
    return this.robots.isLookingUp(origin);
  }

  othersAreWaiting(): boolean {
    if (this.#hasPlace) return false;
    const next = this.#schedule.peek();
    if (next === undefined) return this.#urgent.size > 0 || !this.#schedule.complete;
    return this.#urgent.size > 0 || splitScheduleKey(next).dueAtMs <= this.crew.life.clock.nowMs();
  }

  borrowPlace(): boolean {
    if (!this.#hasPlace) return false;
    this.#borrowed++;
    return true;
  }

  returnPlace(): void {
    this.#borrowed--;
    this.#chore.ask();
  }

  retired(place: Place, dueAtMs: number | undefined, isParked: boolean, pause: Pause): void {
    const { life, quota } = this.crew;
    this.#actors.delete(place.host);
    if (dueAtMs !== undefined && !isParked) this.#schedule.added(scheduleKey(place.host, dueAtMs));
    if (!this.#errands.get(place.host)?.length) this.#errands.delete(place.host);
    else life.after(pause.kind === 'rest' ? pause.untilMs - life.clock.nowMs() : 0, () => this.#urge(place));
    // A host that waits for its robots.txt and is not parked has just got it.
    const goesOn = !isParked && (pause.kind === 'rest' || pause.kind === 'robots');
    if (dueAtMs !== undefined && goesOn) this.#keepPlaceInLine(place, dueAtMs);
    else this.#stints.end(place.host);
    // A request that was answered with a redirect has given its page back.
    if (quota.starved && quota.hasRoom) this.rewind();
    this.#chore.ask();
  }

  get #hasPlace(): boolean {
    const { frontier, requests } = this.crew;
    return this.#actors.size + this.#borrowed < Math.min(frontier.rules.settings.concurrency, requests.maxOpen);
  }

  #keepPlaceInLine(place: Place, dueAtMs: number): void {
    const { life } = this.crew;
    const restMs = dueAtMs - life.clock.nowMs();
    if (!this.#stints.outlasts(place.host, restMs)) return;
    life.after(restMs, () => {
      const first = this.#schedule.peek();
      const isBehind = first === undefined ? !this.#schedule.complete : splitScheduleKey(first).dueAtMs < dueAtMs;
      if (!isBehind || !this.#stints.joins(place.host, this.#urgent.size)) return;
      this.#urgent.set(place.host, place);
      this.#chore.ask();
    });
  }

  #urge(place: Place): void {
    const actor = this.#actors.get(place.host);
    if (actor) {
      actor.stir();
    } else if (this.#errands.has(place.host)) {
      this.#urgent.set(place.host, place);
      this.#chore.ask();
    }
  }

  async #fillPlaces(): Promise<void> {
    while (this.#hasPlace && !this.crew.life.ended) {
      const [urgent] = this.#urgent.values();
      if (urgent) {
        this.#urgent.delete(urgent.host);
        this.#activate(urgent);
        continue;
      }
      const entry = this.#schedule.peek();
      if (entry === undefined) {
        if (this.#schedule.complete) return;
        await this.#schedule.readMore();
        continue;
      }
      if (!this.isOpen() || this.robots.isFull) return;
      const { host, dueAtMs } = splitScheduleKey(entry);
      if (dueAtMs > this.crew.life.clock.nowMs()) return this.#setAlarm(dueAtMs);
      this.#schedule.drop(entry);
      this.#activate({ host, range: rangeOf(siteOf(host)) });
    }
  }

  #activate(place: Place): void {
    if (this.#actors.has(place.host)) return;
    if (!this.crew.mayFetch(place.range)) {
      this.#stints.end(place.host);
      return;
    }
    const actor = new HostActor(place, this.crew, this);
    this.#actors.set(place.host, actor);
    const run = actor.run().finally(() => this.#runs.delete(run));
    this.#runs.add(run);
    this.crew.life.watch(run);
  }

  #setAlarm(atMs: number): void {
    if (this.#alarm && this.#alarm.atMs <= atMs) return;
    const { life } = this.crew;
    this.#alarm?.cancel();
    const cancel = life.after(atMs - life.clock.nowMs(), () => {
      this.#alarm = undefined;
      this.#chore.ask();
    });
    this.#alarm = { atMs, cancel };
  }
}
