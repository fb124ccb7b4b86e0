// What the two ways of watching a login have in common.
import type { Response } from '../../src/ports/fetcher.js';
import type { Observation } from '../model/conclusion.js';
import type { Job } from '../visit/attempt.js';
import type { Ruling } from '../visit/doorkeeper.js';

export type Answer = Readonly<{ job: Job; found: Observation; response: Response }>;

/** Runs while no page of the site is asked for. It throws a `LoginFault` to stop the crawl. */
export type Inquiry = () => Promise<Ruling>;

export interface Watch {
  /** What must be done before the site's next page is asked for, if anything. */
  preparation(job: Job): (() => Promise<void>) | undefined;
  /** Absent where the answer can be believed as it is. */
  doubt(answer: Answer): Promise<Inquiry | undefined>;
}

export const isTemporary = ({ status, redirectTo }: Observation): boolean =>
  redirectTo !== undefined && status !== 301 && status !== 308;
