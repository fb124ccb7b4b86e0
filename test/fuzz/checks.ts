// The two things asked of a parser: that it does not crash, and that its time grows no faster than its input.
import { ShoalError } from '../../src/base/errors.js';
import { grown, type Shape } from './inputs.js';
import type { Target } from './targets.js';

const SMALL_BYTES = 8000;
const GROWTH = 8;
/** Linear time grows 8 times and quadratic time 64 times. Caches and garbage collection account for the slack. */
const MAX_TIME_GROWTH = 24;
/** Less than this on the large input is too little to measure, or to matter. */
const NOTICED_MS = 40;

/** Gives the stack of a crash. */
export async function crashOf(target: Target, input: Buffer, scratchDir: string): Promise<string | undefined> {
  try {
    await target.read(input, scratchDir);
  } catch (error) {
    if (!(error instanceof ShoalError)) return error instanceof Error ? error.stack : String(error);
  }
  return undefined;
}

/** Gives a sentence if the shape crashes the parser or takes it worse than linear time. */
export async function scalingFaultOf(target: Target, shape: Shape, scratchDir: string): Promise<string | undefined> {
  const inputs = [grown(shape, SMALL_BYTES), grown(shape, SMALL_BYTES * GROWTH)];
  const leastMs = [Infinity, Infinity];
  // The least of several readings of CPU time, so that neither a busy machine nor a cold compiler is blamed.
  for (let round = 0; round < 4; round++) {
    for (const at of [1, 0]) {
      const before = process.cpuUsage();
      const crash = await crashOf(target, inputs[at]!, scratchDir);
      const { user, system } = process.cpuUsage(before);
      if (crash !== undefined) return crash;
      leastMs[at] = Math.min(leastMs[at]!, (user + system) / 1000);
      if (leastMs[1]! < NOTICED_MS) return undefined;
    }
    if (round > 0 && leastMs[1]! < leastMs[0]! * MAX_TIME_GROWTH) return undefined;
  }
  return `${GROWTH} times the input took ${leastMs[1]!.toFixed(0)} ms instead of ${leastMs[0]!.toFixed(1)} ms`;
}
