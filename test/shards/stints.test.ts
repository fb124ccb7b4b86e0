import test from 'ava';
import { STINT_RESTS, Stints } from '../../shards/hosts/stints.js';

test('a stint ends after its rests, and the next starts afresh', (t) => {
  const stints = new Stints();
  const answers = Array.from({ length: STINT_RESTS + 2 }, () => stints.outlasts('a.test', 15_000));
  t.deepEqual([answers.indexOf(false), answers.at(-1)], [STINT_RESTS, true]);
});

test('a host that rests for an hour does not keep its place', (t) => {
  t.false(new Stints().outlasts('a.test', 3_600_000));
});
