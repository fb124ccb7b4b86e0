// What became of the URLs, and how long their answers took.
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { type Count, Counter, Histogram, type Spread } from './tallies.js';

const BAND_STARTS_MS = [0, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000];

export type AnswerFigures = Readonly<{
  urls: number;
  outcomes: Count[];
  statuses: Count[];
  /** These two count FETCHED URLs. */
  types: Count[];
  depths: Count[];
  responseMs: Spread | null;
  responseBands: { fromMs: number; count: number }[];
  /** Summed over requests, which overlap. `spanMs` is from the first answer to the last. */
  network: { totalMs: number; byPhase: Record<string, number>; spanMs: number };
}>;

export class Answers {
  readonly #outcomes = new Counter();
  readonly #statuses = new Counter();
  readonly #types = new Counter();
  readonly #depths = new Counter();
  readonly #times = new Histogram();
  readonly #bands = BAND_STARTS_MS.map((fromMs) => ({ fromMs, count: 0 }));
  readonly #phases: Record<string, number> = { dnsMs: 0, connectMs: 0, tlsMs: 0, waitMs: 0, receiveMs: 0 };
  #urls = 0;
  #firstMs = Number.POSITIVE_INFINITY;
  #lastMs = 0;

  add({ outcome, status, type, depth, responseMs, timings, fetchedAtMs }: Page): void {
    this.#urls++;
    this.#outcomes.add(outcome);
    if (status !== undefined) this.#statuses.add(String(status));
    if (outcome === 'FETCHED') {
      this.#types.add(type || 'unknown');
      this.#depths.add(String(depth));
    }
    if (responseMs === undefined) return;
    this.#times.add(responseMs);
    const band = this.#bands.findLast(({ fromMs }) => responseMs >= fromMs);
    if (band) band.count++;
    for (const [phase, ms] of Object.entries(timings)) this.#phases[phase] = (this.#phases[phase] ?? 0) + ms;
    this.#firstMs = Math.min(this.#firstMs, fetchedAtMs ?? this.#firstMs);
    this.#lastMs = Math.max(this.#lastMs, fetchedAtMs ?? 0);
  }

  sum(): AnswerFigures {
    const byNumber = (a: Count, b: Count): number => a.name.localeCompare(b.name, 'en', { numeric: true });
    const phases = Object.entries(this.#phases).map(([phase, ms]) => [phase, Math.round(ms)] as const);
    return {
      urls: this.#urls,
      outcomes: this.#outcomes.list(),
      statuses: this.#statuses.list().sort(byNumber),
      types: this.#types.list(),
      depths: this.#depths.list().sort(byNumber),
      responseMs: this.#times.spread(),
      responseBands: this.#bands,
      network: {
        totalMs: phases.reduce((sum, [, ms]) => sum + ms, 0),
        byPhase: Object.fromEntries(phases),
        spanMs: Math.max(0, this.#lastMs - this.#firstMs),
      },
    };
  }
}
