// Whether this shard may start requests. Only the state `open` allows them.
//
//   expired ── a lease comes ──▶ sweeping ── the sweep ends ──▶ open ◀──▶ held
//
// A shard begins as `expired`, and any state falls back to it when the lease's time runs out. A new plan can make it
// `sweeping` again. It is `held` while the catalog says so, or a limit of its own is reached. `ended` is final.
import type { Life } from '../../src/base/life.js';
import type { Cancel } from '../../src/ports/clock.js';
import type { Heartbeat, Lease } from '../../src/rpc/membership.js';
import type { RangeOwnership } from '../frontier/range-ownership.js';

export type LeaseState = 'expired' | 'sweeping' | 'held' | 'open' | 'ended';

type Parts = Readonly<{
  life: Life;
  ownership: RangeOwnership;
  /** The limit that this shard has reached, given what the others have downloaded. */
  limitReached(bytesElsewhere: number): Heartbeat['heldBy'];
  onExpiry(): void;
}>;

export class ShardLease {
  #latest?: Lease;
  #cancelExpiry: Cancel = () => {};
  /** Fetching waits for the sweep and its offers, so that it goes on in the order that it would have had. */
  #awaitsSweep = true;

  constructor(private readonly parts: Parts) {}

  get latest(): Lease | undefined {
    return this.#latest;
  }

  get state(): LeaseState {
    if (this.parts.life.ended) return 'ended';
    if (!this.parts.ownership.leased) return 'expired';
    if (this.#awaitsSweep) return 'sweeping';
    return this.#latest?.hold === false && this.heldBy === undefined ? 'open' : 'held';
  }

  get heldBy(): Heartbeat['heldBy'] {
    return this.parts.limitReached(this.#latest?.bytesElsewhere ?? 0);
  }

  /** Whether a request may start in this range, this very moment. */
  mayFetch(range: number): boolean {
    return this.state === 'open' && this.parts.ownership.mayFetch(range);
  }

  /** The lease counts from when its heartbeat was sent, so it ends here before the catalog takes it to have ended. */
  renew(lease: Lease, sentAtMs: number): void {
    const { life, ownership, onExpiry } = this.parts;
    const untilMs = sentAtMs + lease.leaseMs;
    this.#latest = lease;
    ownership.renew(untilMs);
    this.#cancelExpiry();
    this.#cancelExpiry = life.after(untilMs - life.clock.monotonicMs(), onExpiry);
  }

  awaitSweep(): void {
    this.#awaitsSweep = true;
  }

  /** Says whether fetching was waiting for that. */
  sweepEnded(): boolean {
    const wasWaiting = this.#awaitsSweep;
    this.#awaitsSweep = false;
    return wasWaiting;
  }
}
