// Which ranges this shard holds, and whether it may fetch in them.
//
// Invariant: no two shards may fetch in one range at once. A holder fetches only under a lease, which it counts from
// before the catalog granted it, and only while the range is neither on its way out nor still arriving.
import type { RangeMap, RangeState } from '../../proto/generated/shoal/v1/catalog.js';
import type { Clock } from '../../src/ports/clock.js';
import { RANGE_COUNT } from '../../src/web/url/site.js';
import type { CleanStop } from '../model/meta.js';

export class RangeOwnership {
  #map: RangeMap = { epoch: 0, ranges: [], shards: [] };
  #leaving: number[] = [];
  #leasedUntilMs = Number.NEGATIVE_INFINITY;
  readonly #takenOverAtMs = new Float64Array(RANGE_COUNT);

  constructor(
    readonly id: string,
    private readonly clock: Clock,
    private readonly lastStop: CleanStop | undefined,
  ) {
    this.#takenOverAtMs.fill(lastStop?.takenOverAtMs ?? 0);
  }

  /** What the next start may rely on, once every request's end has been recorded. */
  get cleanStop(): CleanStop | undefined {
    const { epoch } = this.#map;
    return epoch === 0 ? this.lastStop : { epoch, takenOverAtMs: Math.max(...this.#takenOverAtMs) };
  }

  get map(): RangeMap {
    return this.#map;
  }

  get leased(): boolean {
    return this.clock.monotonicMs() < this.#leasedUntilMs;
  }

  renew(untilMonotonicMs: number): void {
    this.#leasedUntilMs = untilMonotonicMs;
  }

  adopt(map: RangeMap): void {
    const old = this.#map;
    this.#map = map;
    this.#leaving = [];
    map.ranges.forEach((state, range) => {
      if (state.holder !== this.id) return;
      if (state.target !== this.id) this.#leaving.push(range);
      const before = old.ranges[range];
      const goesOn = before
        ? this.#isSettled(before) && before.generation === state.generation
        : state.generation <= (this.lastStop?.epoch ?? 0);
      if (!goesOn) this.#takenOverAtMs[range] = this.clock.nowMs();
    });
  }

  holds(range: number): boolean {
    return this.holderOf(range) === this.id;
  }

  holderOf(range: number): string | undefined {
    return this.#map.ranges[range]?.holder;
  }

  generationOf(range: number): number {
    return this.#map.ranges[range]?.generation ?? 0;
  }

  mayFetch(range: number): boolean {
    const state = this.#map.ranges[range];
    return state !== undefined && this.#isSettled(state) && this.leased;
  }

  /** A request that nobody recorded may have ended as late as this, so the range's hosts rest from here. */
  takenOverAtMs(range: number): number {
    return this.#takenOverAtMs[range] as number;
  }

  /** The ranges that it holds and that are wanted elsewhere. */
  leaving(): readonly number[] {
    return this.#leaving;
  }

  #isSettled({ holder, target, source }: RangeState): boolean {
    return holder === this.id && target === this.id && source === undefined;
  }
}
