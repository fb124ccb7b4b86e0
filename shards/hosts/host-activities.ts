// Notes which hosts are being asked and which wait for another crawl, since no stored row says so.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import type { Clock } from '../../src/ports/clock.js';
import type { HostActivity, HostTurns } from '../../src/ports/host-turns.js';

// Past this many, a host that waits for another crawl is only shown as resting.
const MAX_IN_LINE = 10_000;
// One that has not asked for its turn again by then has left the line.
const IN_LINE_MS = 5000;

export class HostActivities implements HostTurns {
  /** When each of a host's open requests began, the earliest first. */
  readonly #open = new Map<string, number[]>();
  readonly #inLine = new BoundedCache<string, { sinceMs: number; untilMs: number }>(MAX_IN_LINE);

  constructor(
    private readonly clock: Clock,
    private readonly shared?: HostTurns,
  ) {}

  begin(host: string, restMs: number): number {
    const waitMs = this.shared?.begin(host, restMs) ?? 0;
    const nowMs = this.clock.nowMs();
    const place = this.#placeOf(host);
    if (waitMs > 0) {
      this.#inLine.set(host, { sinceMs: place?.sinceMs ?? nowMs, untilMs: nowMs + IN_LINE_MS });
      return waitMs;
    }
    if (place) place.untilMs = 0;
    this.#open.set(host, [...(this.#open.get(host) ?? []), nowMs]);
    return 0;
  }

  end(host: string): void {
    const open = this.#open.get(host);
    open?.shift();
    if (open?.length === 0) this.#open.delete(host);
    this.shared?.end(host);
  }

  of(host: string): HostActivity | undefined {
    const askedAtMs = this.#open.get(host)?.[0];
    if (askedAtMs !== undefined) return { waitsFor: 'answer', sinceMs: askedAtMs };
    const place = this.#placeOf(host);
    return place && { waitsFor: 'other-crawl', sinceMs: place.sinceMs };
  }

  #placeOf(host: string) {
    const place = this.#inLine.get(host);
    return place && place.untilMs > this.clock.nowMs() ? place : undefined;
  }
}
