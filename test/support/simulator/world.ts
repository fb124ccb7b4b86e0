// Simulated time, and the processes that live in it.
//
// Invariant: nothing happens but through `World.after`, and all chance comes from the seed. So a run replays exactly.
import type { Cancel, Clock } from '../../../src/ports/clock.js';
import { seededRandom } from '../random.js';

type Random = ReturnType<typeof seededRandom>;
export type Violation = Readonly<{ code: string; text: string }>;
type Event = { atMs: number; action?: () => void };

const START_MS = Date.UTC(2030, 0, 1);
export const MAX_CLOCK_SKEW_MS = 400;

export class World {
  nowMs = 0;
  readonly random: Random;
  readonly trace: string[] = [];
  violation?: Violation;
  /** The latest first. Events of one moment happen in the order that they were set. */
  readonly #events: Event[] = [];
  readonly #skews = new Map<string, number>();

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  chance(share: number): boolean {
    return this.random.next() < share;
  }

  between(least: number, most: number): number {
    return least + this.random.below(most - least + 1);
  }

  /** How far a machine's wall clock is out. */
  skewOf(machine: string): number {
    if (!this.#skews.has(machine)) this.#skews.set(machine, this.between(-MAX_CLOCK_SKEW_MS, MAX_CLOCK_SKEW_MS));
    return this.#skews.get(machine)!;
  }

  log(text: string): void {
    this.trace.push(`${String(this.nowMs).padStart(6)} ${text}`);
  }

  /** The first violation ends the run. */
  violate(code: string, text: string): void {
    this.log(`${code}: ${text}`);
    this.violation ??= { code, text };
  }

  after(waitMs: number, action: () => void): Cancel {
    const event: Event = { atMs: this.nowMs + Math.max(0, Math.ceil(waitMs)), action };
    this.#events.splice(this.#events.findLastIndex(({ atMs }) => atMs > event.atMs) + 1, 0, event);
    return () => {
      event.action = undefined;
    };
  }

  /** Runs the next event, and every promise that it settles. */
  async step(): Promise<void> {
    let event = this.#events.pop();
    while (event && !event.action) event = this.#events.pop();
    if (!event) return this.violate('STUCK', 'Nothing is left to happen.');
    this.nowMs = event.atMs;
    event.action?.();
    // A tick that is asked for from a promise's callback comes only once no such callback is left.
    await undefined;
    await new Promise((resolve) => process.nextTick(resolve));
  }
}

/** One run of a node. A dead process hears of nothing more, and a frozen one hears of it all when it thaws. */
export class Process {
  diedAtMs?: number;
  frozenUntilMs = 0;
  readonly clock: Clock;

  constructor(
    readonly world: World,
    readonly name: string,
  ) {
    const bornAtMs = world.nowMs;
    const skewMs = world.skewOf(name);
    this.clock = {
      nowMs: () => START_MS + skewMs + world.nowMs,
      monotonicMs: () => world.nowMs - bornAtMs,
      after: (waitMs, action) => this.after(waitMs, action),
    };
  }

  get alive(): boolean {
    return this.diedAtMs === undefined;
  }

  get frozen(): boolean {
    return this.world.nowMs < this.frozenUntilMs;
  }

  after(waitMs: number, action: () => void): Cancel {
    const { world } = this;
    const run = (): void => {
      if (!this.alive) return;
      // What has piled up comes in any order, so a lease's timer may well come after a host's.
      if (this.frozen) cancel = world.after(this.frozenUntilMs - world.nowMs + world.between(0, 3), run);
      else action();
    };
    let cancel = world.after(waitMs, run);
    return () => cancel();
  }

  /** `work` takes effect some time before its caller hears of it, so a crash can come before, between or after. */
  async slowly<T>(mostMs: number, work: () => Promise<T>): Promise<T> {
    const pause = () => new Promise<void>((resolve) => this.after(this.world.between(0, mostMs), resolve));
    await pause();
    const result = await work();
    await pause();
    return result;
  }
}
