// What is stored of an origin: its robots.txt, and what has been learned of it.
import type { Robots } from '../../src/web/robots/rules.js';
import type { Refusal } from './record.js';
import type { Family } from './variant-family.js';

/** `redirects` counts those to the origin `to`, real and inferred. */
export type Habit = Readonly<{ to: string; redirects: number }> | 'serves';

export type RobotsRow = Readonly<
  { expiresAtMs: number; habit?: Habit; families?: readonly Family[] } & (
    | { robots: Robots }
    // It could not be had. New settings, or the host's becoming a seed's, may change that.
    | { refusal: Refusal; sweepVersion: number; hadSeeds: boolean }
    // It was never asked for, as under --robots-file, and the row holds only what was learned of the origin.
    | { expiresAtMs: 0 }
  )
>;
