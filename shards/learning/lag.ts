// Adds up the time for which the event loop has been held up: by other work, a swapping machine or a closed lid.
import type { Life } from '../../src/base/life.js';

const TICK_MS = 250;
// A busy loop is always a little late.
const TOLERATED_MS = 250;

export class Lag {
  #totalMs = 0;
  #dueAtMs: number;

  constructor(private readonly life: Life) {
    this.#dueAtMs = life.clock.monotonicMs();
    this.#tick();
  }

  /** Includes a stall that has only just ended, since a request's deadline may fire before the tick does. */
  totalMs(nowMs: number): number {
    const lateMs = nowMs - this.#dueAtMs;
    return this.#totalMs + (lateMs > TOLERATED_MS ? lateMs : 0);
  }

  #tick(): void {
    const nowMs = this.life.clock.monotonicMs();
    this.#totalMs = this.totalMs(nowMs);
    this.#dueAtMs = nowMs + TICK_MS;
    this.life.after(TICK_MS, () => this.#tick());
  }
}
