// What this catalog has heard from each shard. None of it is stored: a new catalog hears it all within a heartbeat.
import { memoize } from '../../src/base/memoize.js';
import type { Clock } from '../../src/ports/clock.js';
import type { Heartbeat } from '../../src/rpc/membership.js';
import type { CatalogState } from './state.js';

export type Heard = {
  beat: Heartbeat;
  atMs: number;
  /** The shard may fetch up to this many pages, whether or not the last reply has reached it. */
  pageQuota: number;
  /** False while all that was heard may be late heartbeats, from before an earlier catalog granted more. */
  isQuotaSure: boolean;
};

// A shard keeps restarting where it has done so this often within this long.
const MANY_RESTARTS = 3;
const LATELY_MS = 5 * 60_000;

export class HeartbeatTracker {
  readonly #heard = new Map<string, Heard>();
  readonly #leasedAtMs = new Map<string, number>();
  /** How long each shard has been silent while most others were not. */
  readonly #missedMs = new Map<string, number>();
  readonly #restarts = new Map<string, { count: number; latestAtMs: number[] }>();
  readonly #startedAtMs: number;
  #countedAtMs: number;

  constructor(
    private readonly clock: Clock,
    private readonly leaseMs: number,
    /** No other catalog can have granted a lease that still runs. */
    private readonly isAlone: boolean,
  ) {
    this.#startedAtMs = clock.monotonicMs();
    this.#countedAtMs = this.#startedAtMs;
  }

  get(id: string): Heard | undefined {
    return this.#heard.get(id);
  }

  /** Whether a later heartbeat from the same store has been heard. */
  isStale(beat: Heartbeat): boolean {
    // A store that was restored from a backup counts from an earlier boot, and must be heard in the end.
    return isBehind(beat, this.#heard.get(beat.id)?.beat) && !this.isSilent(beat.id);
  }

  /** `isFresh` says that no other catalog can have answered this shard since it sent the heartbeat. */
  hear(beat: Heartbeat, isFresh: boolean): Heard {
    const last = this.#heard.get(beat.id);
    if (last?.beat.disk === beat.disk && beat.boot > last.beat.boot)
      this.#restarted(beat.id, beat.boot - last.beat.boot);
    const heard = {
      beat,
      atMs: this.clock.monotonicMs(),
      pageQuota: last && isBehind(beat, last.beat) ? Math.max(last.pageQuota, beat.pageQuota) : beat.pageQuota,
      isQuotaSure: isFresh || this.isAlone || last?.isQuotaSure === true,
    };
    this.#heard.set(beat.id, heard);
    this.#missedMs.delete(beat.id);
    return heard;
  }

  restartsOf(id: string): Readonly<{ restarts: number; keepsRestarting: boolean }> {
    const { count = 0, latestAtMs = [] } = this.#restarts.get(id) ?? {};
    const lately = latestAtMs.filter((atMs) => this.clock.monotonicMs() - atMs < LATELY_MS);
    return { restarts: count, keepsRestarting: lately.length >= MANY_RESTARTS };
  }

  /** A shard may have started several times between two heartbeats. */
  #restarted(id: string, times: number): void {
    const { count = 0, latestAtMs = [] } = this.#restarts.get(id) ?? {};
    const added = Array<number>(Math.min(times, MANY_RESTARTS)).fill(this.clock.monotonicMs());
    this.#restarts.set(id, { count: count + times, latestAtMs: [...latestAtMs, ...added].slice(-MANY_RESTARTS) });
  }

  isSilent(id: string): boolean {
    return this.clock.monotonicMs() - (this.#heard.get(id)?.atMs ?? Number.NEGATIVE_INFINITY) > this.leaseMs;
  }

  leased(id: string): void {
    this.#leasedAtMs.set(id, this.clock.monotonicMs());
  }

  /** The tenth that is added is for clocks that run at different speeds. */
  leaseIsOver(id: string): boolean {
    const leasedAtMs = this.#leasedAtMs.get(id) ?? (this.isAlone ? Number.NEGATIVE_INFINITY : this.#startedAtMs);
    return this.clock.monotonicMs() - leasedAtMs > this.leaseMs * 1.1;
  }

  /** Shards that have been missed for `lostAfterMs`. Where most are silent, the fault is more likely our own. */
  overdue(state: CatalogState, lostAfterMs: number): string[] {
    const nowMs = this.clock.monotonicMs();
    // A catalog that was itself frozen has no idea who was silent meanwhile.
    const passedMs = Math.min(nowMs - this.#countedAtMs, this.leaseMs);
    this.#countedAtMs = nowMs;
    const ids = workingIds(state);
    const silent = ids.filter((id) => this.isSilent(id));
    if (silent.length * 2 >= ids.length) return [];
    for (const id of silent) this.#missedMs.set(id, (this.#missedMs.get(id) ?? 0) + passedMs);
    return silent.filter((id) => (this.#missedMs.get(id) ?? 0) >= lostAfterMs);
  }
}

const isBehind = ({ disk, boot, beat }: Heartbeat, last: Heartbeat | undefined): boolean =>
  last?.disk === disk && (boot - last.boot || beat - last.beat) <= 0;

// Every heartbeat asks, and the members stay the same for thousands of them.
const workingAmong = memoize((members: CatalogState['members']) =>
  Object.keys(members).filter((id) => members[id]?.state === 'active' || members[id]?.state === 'draining'),
);

/** The members that hold ranges, or may still have rows to hand over. */
export const workingIds = ({ members }: CatalogState): string[] => [...workingAmong(members)];
