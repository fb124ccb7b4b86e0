// What a visit asks of whoever watches the crawl's logins, which is `login/logins.ts`.
import type { Change } from '../frontier/change.js';
import type { Refusal } from '../model/record.js';
import type { Attempt, Job } from './attempt.js';

/** What becomes of a doubtful answer. With `again` it is dropped, and its URL stays in the queue. */
export type Ruling = 'keep' | 'again' | Refusal;

/** Looks into the answer once its request has ended, and calls `settle` before the site is asked for more. */
export type Hearing = (settle: (ruling: Ruling) => Promise<void>) => void;

export interface Doorkeeper {
  /** Absent where no login bears on the URL. */
  enter(change: Change, job: Job): Pass | undefined;
}

export interface Pass {
  doubt(attempted: Attempt): Promise<Hearing | undefined>;
  /** The request has ended, and its cookies are in the jar. */
  leave(): void;
}
