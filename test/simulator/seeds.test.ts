import test from 'ava';
import { simulate } from '../support/simulator/simulate.js';
import { TROUBLES } from '../support/simulator/troubles.js';

const SEEDS = 200;

test.serial(`${SEEDS} simulated clusters keep the promises, through every kind of trouble`, async (t) => {
  t.timeout(600_000);
  const met = new Set<string>();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { violation, trace } = await simulate(seed);
    t.is(violation, undefined, `Replay it with: make simulate SEED=${seed}`);
    for (const line of trace) met.add(/TROUBLE (\w+)/.exec(line)?.[1] ?? /> \S+ (\w+):/.exec(line)?.[1] ?? '');
    await new Promise(setImmediate);
  }
  const missed = [...Object.keys(TROUBLES), 'offer', 'merge', 'fetch', 'putFile'].filter((name) => !met.has(name));
  t.deepEqual(missed, []);
});

test.serial('a seed gives the same trace each time, and another seed gives another', async (t) => {
  const traces: (readonly string[])[] = [];
  for (const seed of [1, 2, 3, 3, 2, 1]) traces.push((await simulate(seed)).trace);
  t.deepEqual(traces, traces.toReversed());
  t.notDeepEqual(traces[0], traces[1]);
});
