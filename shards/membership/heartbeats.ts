// Sends a heartbeat at a steady pace, and sooner when there is news. One is under way at a time, so a reply always
// belongs to the latest.
import { Chore, type Life } from '../../src/base/life.js';
import type { Cancel } from '../../src/ports/clock.js';

// News can come in bursts, and the catalog serves every shard.
const MIN_GAP_MS = 10;
const RATE_WINDOW_MS = 5000;

export class Heartbeats {
  readonly #chore: Chore;
  #cancelNext: Cancel = () => {};
  #lastAtMs = Number.NEGATIVE_INFINITY;
  #samples: Readonly<{ atMs: number; count: number }>[] = [];

  constructor(
    private readonly life: Life,
    intervalMs: number,
    beat: () => Promise<void>,
  ) {
    this.#chore = new Chore(life, async () => {
      this.#cancelNext();
      const earlyMs = this.#lastAtMs + MIN_GAP_MS - life.clock.monotonicMs();
      if (earlyMs > 0) await life.sleep(earlyMs);
      this.#lastAtMs = life.clock.monotonicMs();
      await beat();
      this.#cancelNext = life.after(this.#lastAtMs + intervalMs - life.clock.monotonicMs(), () => this.beatSoon());
    });
  }

  beatSoon(): void {
    this.#chore.ask();
  }

  /** How fast `count` has been rising, a second. To be called once a beat. */
  rateOf(count: number): number {
    const atMs = this.life.clock.monotonicMs();
    this.#samples = [...this.#samples.filter((sample) => sample.atMs >= atMs - RATE_WINDOW_MS), { atMs, count }];
    const [first = { atMs, count }] = this.#samples;
    return ((count - first.count) * 1000) / Math.max(atMs - first.atMs, 1000);
  }
}
