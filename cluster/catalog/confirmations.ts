// Asks the store whether this catalog is still in charge, for as many heartbeats at once as it can.
// Invariant: a confirmation serves only the heartbeats that had come when it was asked for.
import type { Clock } from '../../src/ports/clock.js';
import type { DurableState } from './durable-state.js';

// To ask the store costs more than all else about a heartbeat. In a larger cluster than this, heartbeats wait a little,
// and one confirmation serves them all.
export const FEW_SHARDS = 8;
const GATHERINGS_PER_LEASE = 50;

export class Confirmations {
  /** How many heartbeats have come, and how many had when the last confirmation was asked for. */
  #arrivals = 0;
  #confirmedArrivals = 0;
  #gathering?: Promise<void>;

  constructor(
    private readonly durable: DurableState,
    private readonly clock: Clock,
    private readonly leaseMs: number,
  ) {}

  /** Gives a heartbeat its number, for `confirmSince`. */
  arrive(): number {
    return ++this.#arrivals;
  }

  gather(): Promise<void> {
    this.#gathering ??= new Promise((resolve) => {
      this.clock.after(this.leaseMs / GATHERINGS_PER_LEASE, () => {
        this.#gathering = undefined;
        resolve();
      });
    });
    return this.#gathering;
  }

  async confirmSince(arrival: number): Promise<void> {
    if (arrival <= this.#confirmedArrivals) return;
    const arrivals = this.#arrivals;
    await this.durable.confirm();
    this.#confirmedArrivals = arrivals;
  }
}
