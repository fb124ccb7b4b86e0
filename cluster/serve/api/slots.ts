// Only so many crawls run at once. The rest wait, in the order in which they asked.
export type Claimant = Readonly<{
  /** It has waited, and now holds a slot. */
  onGranted(): void;
  /** It holds a slot that another waits for. */
  onWanted(): void;
}>;

const ASK_EVERY_MS = 1000;

export class Slots {
  readonly #holders = new Set<Claimant>();
  readonly #waiting = new Set<Claimant>();
  readonly #timer = setInterval(() => this.#askHolders(), ASK_EVERY_MS).unref();

  constructor(readonly count: number) {}

  /** Whether it holds a slot now. If not, it waits for one. */
  request(claimant: Claimant): boolean {
    if (this.#holders.has(claimant)) return true;
    (this.#holders.size < this.count ? this.#holders : this.#waiting).add(claimant);
    return this.#holders.has(claimant);
  }

  /** For a crawl that is running already, even if that makes too many. */
  occupy(claimant: Claimant): void {
    this.#waiting.delete(claimant);
    this.#holders.add(claimant);
  }

  /** Gives up its slot, or its place in the line. */
  leave(claimant: Claimant): void {
    this.#waiting.delete(claimant);
    this.#holders.delete(claimant);
    const [next] = this.#waiting;
    if (!next || this.#holders.size >= this.count) return;
    this.occupy(next);
    next.onGranted();
  }

  /** 1 for the next to start, and 0 for one that does not wait. */
  placeOf(claimant: Claimant): number {
    return [...this.#waiting].indexOf(claimant) + 1;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#waiting.clear();
  }

  #askHolders(): void {
    if (this.#waiting.size > 0) for (const holder of this.#holders) holder.onWanted();
  }
}
