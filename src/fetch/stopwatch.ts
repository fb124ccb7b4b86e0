import type { Phase, Timings } from '../ports/fetcher.js';

const FIELDS = { dns: 'dnsMs', connect: 'connectMs', tls: 'tlsMs', wait: 'waitMs', receive: 'receiveMs' } as const;

/** Divides a request's time among its phases. A phase that is entered twice adds up. */
export class Stopwatch {
  phase: Phase = 'wait';
  #sinceMs = performance.now();
  readonly #timings = { dnsMs: 0, connectMs: 0, tlsMs: 0, waitMs: 0, receiveMs: 0 };

  enter(phase: Phase): void {
    const nowMs = performance.now();
    this.#timings[FIELDS[this.phase]] += nowMs - this.#sinceMs;
    this.#sinceMs = nowMs;
    this.phase = phase;
  }

  read(): Timings {
    this.enter(this.phase);
    return { ...this.#timings };
  }
}
