import { setTimeout as sleep } from 'node:timers/promises';
import { stateOf, statusJson } from '../../cluster/client/status.js';
import { watchTarget } from '../../cluster/client/watch.js';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { ShoalError } from '../../src/base/errors.js';
import { formatDuration, parseDuration } from '../../src/base/units.js';
import { formatCount } from '../../src/text/display.js';
import { suggester, TARGET_FLAGS, targetOf } from '../options/target.js';
import { progressLine } from '../print/progress.js';
import { shardNoter } from '../print/shard-notes.js';
import { exitCodeOf } from '../summary/exit-code.js';
import { type Command, EXIT, parsedOf } from '../terminal/command.js';

const POLL_EVERY_MS = 250;
// However short the timeout, the first poll gets this long, so that a crawl that has ended is seen to have.
const FIRST_POLL_MS = 5000;

export const command: Command = {
  flags: [
    { name: 'timeout', value: 'D', help: 'Give up after this long, with exit code 3 (default: never)' },
    ...TARGET_FLAGS,
  ],
  about:
    'Waits through a pause, and through up to 30 seconds in which the catalog does not answer. ' +
    'Exits 130 if the crawl was interrupted, and 3 if it ran out of disk.',
  examples: [['shoal wait --timeout 1h && shoal pages --json > pages.jsonl', 'Take the results once they are whole']],
  async run(call) {
    const { out, err } = call;
    const timeoutMs = parsedOf(call.flags, 'timeout', parseDuration) ?? Number.POSITIVE_INFINITY;
    const target = await targetOf(call);
    const startedMs = performance.now();
    const suggest = suggester(target, call);
    const noteShards = shardNoter(err, suggest);
    let last: Status | undefined;

    async function follow(): Promise<Status | undefined> {
      for await (const status of watchTarget(target, POLL_EVERY_MS, (text) => err.note(text))) {
        if (status.state === 'paused' && last?.state !== 'paused') {
          err.note(`The crawl is paused. To go on: ${suggest('resume')}`);
        }
        noteShards(status);
        last = status;
        err.liveLine(progressLine(status, performance.now() - startedMs, {}, err.width));
      }
      return last;
    }
    // A timer of its own, because a call to a catalog that hangs does not come back to look at the clock.
    async function expire(): Promise<undefined> {
      do await sleep(POLL_EVERY_MS, undefined, { ref: false });
      while (performance.now() - startedMs < Math.max(timeoutMs, last === undefined ? FIRST_POLL_MS : 0));
      return undefined;
    }

    const status = await Promise.race([follow(), expire()]);
    err.liveLine('');
    if (status === undefined) {
      const state = last === undefined ? 'The catalog has not answered' : `The crawl is still ${last.state}`;
      throw new ShoalError('WAIT_TIMEOUT', 'halted', `${state} after ${formatDuration(timeoutMs)} (--timeout).`);
    }
    const counts = (['fetched', 'failed', 'queued'] as const).map((name) => `${formatCount(status[name])} ${name}`);
    if (call.json) await out.json(statusJson(status));
    else await out.lines([`The crawl has ${stateOf(status)}: ${counts.join(', ')}.`]);
    return status.state === 'stopped' ? exitCodeOf(status) : EXIT.done;
  },
};
