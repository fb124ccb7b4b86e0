// Where more hosts are due than there are request slots, a host that has got one keeps its priority for a time slice.
//
// If each went to the back after every request, it would be met again only when its connection, its address and its
// rows had been forgotten, which cost several times what a page does. And a crawl of a million hosts would read a
// million robots.txt files before its first page.

/** A host's first few requests bring no page, so a shorter slice would be spent mostly on those. */
export const RESTS_PER_SLICE = 64;
// A host that rests for longer is failing, or is so slow that nothing of it is remembered anyway.
const MAX_REST_MS = 300_000;
// Each holds a timer. Past this many, a host goes to the back after every request.
const MAX_SLICES = 50_000;
// A passing slowdown, as in a compaction, must not end slices: each new one costs a connection and a robots.txt.
const MAX_WAITING_SHARE = 1 / 4;
const FEW_WAITING = 64;

export class TimeSlices {
  readonly #restsTaken = new Map<string, number>();

  /** Whether the host goes before the others when this rest is over. If not, its slice has ended. */
  outlasts(host: string, restMs: number): boolean {
    const taken = this.#restsTaken.get(host) ?? 0;
    const goesOn =
      restMs <= MAX_REST_MS && (taken === 0 ? this.#restsTaken.size < MAX_SLICES : taken < RESTS_PER_SLICE);
    if (goesOn) this.#restsTaken.set(host, taken + 1);
    else this.end(host);
    return goesOn;
  }

  /**
   * Whether a rested host may join the `waiting` ones that have no slot yet. If not, its slice has ended. Slices start
   * while work is cheap, and without this there would stay more of them than the shard can serve or keep connections for.
   */
  joins(host: string, waiting: number): boolean {
    const hasRoom = waiting < Math.max(FEW_WAITING, this.#restsTaken.size * MAX_WAITING_SHARE);
    if (!hasRoom) this.end(host);
    return hasRoom;
  }

  end(host: string): void {
    this.#restsTaken.delete(host);
  }
}
