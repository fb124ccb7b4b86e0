import test from 'ava';
import { watchStatus } from '../../../cluster/client/watch.js';
import { ShoalError } from '../../../src/base/errors.js';
import { aStatus } from '../../bin/print/samples.js';

/** Each look takes the next answer, and each rest takes ten seconds. */
async function watch(answers: string[], live = true) {
  const seen = { states: [] as string[], opened: 0, closed: 0, outages: 0 };
  let nowMs = 0;
  const status = async () => {
    const state = answers.shift();
    if (state === 'away') throw new ShoalError('AWAY', 'halted', 'The catalog does not answer.');
    return aStatus({ state });
  };
  const statuses = watchStatus({
    async open() {
      seen.opened++;
      return { live, status, close: async () => void seen.closed++ };
    },
    nowMs: () => nowMs,
    async rest() {
      nowMs += 10_000;
    },
    onOutage: () => seen.outages++,
  });
  for await (const { state } of statuses) seen.states.push(state);
  return seen;
}

test('a watch rides out each short outage with a new client', async (t) => {
  const seen = await watch(['running', 'away', 'away', 'away', 'paused', 'away', 'finished']);
  t.deepEqual(seen, { states: ['running', 'paused', 'finished'], opened: 5, closed: 5, outages: 2 });
});

test('a watch gives up after thirty seconds without an answer', async (t) => {
  await t.throwsAsync(watch(['away', 'away', 'away', 'away', 'finished']), { code: 'AWAY' });
});

test('a directory where nothing runs is opened for each look', async (t) => {
  t.like(await watch(['paused', 'paused', 'stopped'], false), { opened: 3, closed: 3 });
});
