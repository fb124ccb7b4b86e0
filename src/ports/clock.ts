export type Cancel = () => void;

export interface Clock {
  /** Wall time, for what is stored or shown. It can jump. */
  nowMs(): number;
  /** Never goes back, and means nothing outside this process. Leases are counted on it. */
  monotonicMs(): number;
  /** Calls `action` once. A very long wait may end early, so callers check the time again. */
  after(waitMs: number, action: () => void): Cancel;
}

// setTimeout fires at once when asked to wait longer than this.
export const MAX_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  nowMs: () => Date.now(),
  monotonicMs: () => performance.now(),
  after(waitMs, action) {
    if (waitMs <= 0) {
      const immediate = setImmediate(action);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(action, Math.min(waitMs, MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
