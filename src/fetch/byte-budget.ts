// Invariant: the open bodies hold at most the budget, plus an allowance each, plus one whole body.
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

  /** A body within `allowanceBytes` never waits, so that large downloads do not hold up ordinary pages. */
  constructor(
    private readonly budgetBytes: number,
    private readonly allowanceBytes: number,
  ) {}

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

  release(holder: Holder): void {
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
