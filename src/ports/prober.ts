// Asks a process other than the shard's whether this machine's network works.
import type { NetworkSettings } from './fetcher.js';

/** `normalMs` is how long it has been seen to take. */
export type ProbeTarget = Readonly<{ url: string; allowPrivate: boolean; normalMs?: number }>;

export type ProbeQuestion = Readonly<{ targets: readonly ProbeTarget[]; network: NetworkSettings; userAgent: string }>;

export interface Prober {
  /** Whether any target answers in its normal time. `undefined` where no prober answers. Never rejects. */
  isUp(question: ProbeQuestion): Promise<boolean | undefined>;
}
