// The crawl's status, asked for each second whichever view is open, so that the charts have no gaps.
import type { Status } from './answers.js';
import { get, token } from './api.js';

export type Sample = Readonly<{ atMs: number; rate: number; queued: number; errors: number }>;

const EVERY_MS = 1000;
const HISTORY_MS = 5 * 60_000;

export class Live {
  status?: Status;
  /** Why the latest request failed. `status` is then the last one known. */
  error?: unknown;
  samples: Sample[] = [];
  readonly #events = new EventTarget();

  /** Calls `draw` with each status, from the one at hand until `signal` ends. */
  watch(draw: (status: Status) => void, signal?: AbortSignal): void {
    const tell = () => this.status && draw(this.status);
    this.onAnswer(tell, signal);
    tell();
  }

  onAnswer(listener: () => void, signal?: AbortSignal): void {
    this.#events.addEventListener('answer', listener, { signal });
  }

  async run(): Promise<never> {
    for (;;) {
      if (token.get() !== null) await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
    }
  }

  async refresh(): Promise<void> {
    try {
      const status = await get<Status>('/status');
      const atMs = Date.now();
      const sample = { atMs, rate: status.rate, queued: status.queued, errors: errorsOf(status) };
      this.samples = [...this.samples.filter((old) => old.atMs > atMs - HISTORY_MS), sample];
      this.status = status;
      this.error = undefined;
    } catch (error) {
      this.error = error;
    }
    this.#events.dispatchEvent(new Event('answer'));
  }
}

const errorsOf = ({ failed, byOutcome }: Status): number => failed + (byOutcome.HTTP_ERROR ?? 0);
