// Invariant: the bodies that are open, or have yet to be stored, hold at most the budget, plus an allowance each, plus
// one whole body.
// That one body is the runner. It reads on while the others wait, so some body always ends and frees its bytes.

export interface Holder {
  heldBytes: number;
  /** Says that `mayRead` is worth asking again. */
  wake(): void;
}

export class ByteBudget {
  #heldBytes = 0;
  #runner: Holder | undefined;
  readonly #waiting = new Set<Holder>();
  /** The bodies that have ended and are still held, since when there have been any, and the time before that. */
  readonly #backlog = { bodies: 0, sinceMs: 0, earlierMs: 0 };

  /** A body within `allowanceBytes` never waits, so that large downloads do not hold up ordinary pages. */
  constructor(
    private readonly budgetBytes: number,
    private readonly allowanceBytes: number,
  ) {}

  /** For how long, in all, bodies have been held after their end. To wait for those is no server's fault. */
  get backlogMs(): number {
    const { bodies, sinceMs, earlierMs } = this.#backlog;
    return earlierMs + (bodies > 0 ? performance.now() - sinceMs : 0);
  }

  /** The most that a body may grow to without asking `mayRead`. */
  get roomBytes(): number {
    return Math.max(this.allowanceBytes, this.budgetBytes - this.#heldBytes);
  }

  charge(holder: Holder, bytes: number): void {
    holder.heldBytes += bytes;
    this.#heldBytes += bytes;
  }

  /** After a `false`, the holder is woken when it may read again. */
  mayRead(holder: Holder): boolean {
    if (this.#heldBytes <= this.budgetBytes || holder.heldBytes <= this.allowanceBytes) return true;
    this.#runner ??= holder;
    if (this.#runner === holder) return true;
    this.#waiting.add(holder);
    return false;
  }

  /** The body has ended. Its bytes are free at once, or for a large one when `heldUntil` resolves. */
  release(holder: Holder, heldUntil?: Promise<void>): void {
    if (!heldUntil || holder.heldBytes <= this.allowanceBytes) {
      this.#free(holder);
      return;
    }
    const backlog = this.#backlog;
    this.#waiting.delete(holder);
    if (backlog.bodies++ === 0) backlog.sinceMs = performance.now();
    void heldUntil.then(() => {
      if (--backlog.bodies === 0) backlog.earlierMs += performance.now() - backlog.sinceMs;
      this.#free(holder);
    });
  }

  #free(holder: Holder): void {
    this.#heldBytes -= holder.heldBytes;
    holder.heldBytes = 0;
    if (this.#runner === holder) this.#runner = undefined;
    this.#waiting.delete(holder);
    for (const waiter of this.#waiting) {
      if (!this.mayRead(waiter)) break;
      this.#waiting.delete(waiter);
      waiter.wake();
    }
  }
}
