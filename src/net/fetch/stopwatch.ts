import type { Phase, Timings } from '../../ports/fetcher.js';

const FIELDS = { dns: 'dnsMs', connect: 'connectMs', tls: 'tlsMs', wait: 'waitMs', receive: 'receiveMs' } as const;

/** Divides a request's time among its phases. A phase that is entered twice adds up. */
export class Stopwatch {
  phase: Phase = 'wait';
  #sinceMs = performance.now();
  #stopped = false;
  readonly #timings = { dnsMs: 0, connectMs: 0, tlsMs: 0, waitMs: 0, receiveMs: 0 };

  enter(phase: Phase): void {
    const nowMs = performance.now();
    if (!this.#stopped) this.#timings[FIELDS[this.phase]] += nowMs - this.#sinceMs;
    this.#sinceMs = nowMs;
    this.phase = phase;
  }

  /** The time until `restart` belongs to no phase. */
  stop(): void {
    this.enter(this.phase);
    this.#stopped = true;
  }

  restart(): void {
    this.enter(this.phase);
    this.#stopped = false;
  }

  get totalMs(): number {
    return Object.values(this.read()).reduce((sum, ms) => sum + ms);
  }

  read(): Timings {
    this.enter(this.phase);
    return { ...this.#timings };
  }
}
