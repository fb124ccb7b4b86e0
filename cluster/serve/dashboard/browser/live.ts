// The crawl's status, asked for each second whichever view is open, so that the charts have no gaps.
import type { Status } from './answers.js';
import { ApiError, get } from './api.js';
import { Polled } from './polled.js';
import { ERROR_OUTCOMES, sum } from './words.js';

export type Sample = Readonly<{ atMs: number; rate: number; queued: number; errors: number }>;

const HISTORY_MS = 5 * 60_000;

export class Live extends Polled<Status> {
  samples: Sample[] = [];

  constructor() {
    super((signal) => get('/status', {}, signal));
  }

  get status(): Status | undefined {
    return this.value;
  }

  /** The crawl was deleted, or never was. */
  get isGone(): boolean {
    return this.error instanceof ApiError && this.error.status === 404;
  }

  override reset(): void {
    super.reset();
    this.samples = [];
  }

  protected override keep(status: Status): void {
    super.keep(status);
    const atMs = Date.now();
    const sample = { atMs, rate: status.rate, queued: status.queued, errors: errorsOf(status) };
    this.samples = [...this.samples.filter((old) => old.atMs > atMs - HISTORY_MS), sample];
  }
}

export const errorsOf = ({ byOutcome }: Pick<Status, 'byOutcome'>): number =>
  sum(ERROR_OUTCOMES.map((outcome) => byOutcome[outcome] ?? 0));
