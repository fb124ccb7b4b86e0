// The life of a node's background work: one place where it ends, and one where its failures go.
import type { Cancel, Clock } from '../ports/clock.js';

export class Life {
  #ended = false;
  readonly #timers = new Set<Cancel>();

  constructor(
    readonly clock: Clock,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get ended(): boolean {
    return this.#ended;
  }

  /** Work that is cut off by the end fails in many ways, and none of them is news. */
  fail(error: unknown): void {
    if (this.#ended) return;
    this.end();
    this.onFailure(error);
  }

  watch(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.fail(error));
  }

  after(waitMs: number, action: () => void): Cancel {
    if (this.#ended) return () => {};
    const cancel = this.clock.after(waitMs, () => {
      this.#timers.delete(cancel);
      action();
    });
    this.#timers.add(cancel);
    return () => {
      this.#timers.delete(cancel);
      cancel();
    };
  }

  /** Never wakes after the end, so a loop that sleeps needs no other way out. */
  sleep(waitMs: number): Promise<void> {
    return new Promise((resolve) => this.after(waitMs, resolve));
  }

  end(): void {
    this.#ended = true;
    for (const cancel of this.#timers) cancel();
    this.#timers.clear();
  }
}

/** Work that runs when it is asked for, never twice at once, and once more if it was asked for meanwhile. */
export class Chore {
  #busy = false;
  #wanted = false;

  constructor(
    private readonly life: Life,
    private readonly work: () => Promise<void>,
    private readonly onIdle?: () => void,
  ) {}

  get busy(): boolean {
    return this.#busy;
  }

  ask(): void {
    this.#wanted = true;
    if (this.#busy) return;
    this.#busy = true;
    this.life.watch(this.#run());
  }

  async #run(): Promise<void> {
    await undefined; // Whoever asks may be in the middle of a change.
    while (this.#wanted && !this.life.ended) {
      this.#wanted = false;
      await this.work();
    }
    this.#busy = false;
    this.onIdle?.();
  }
}
