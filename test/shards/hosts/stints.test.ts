import test from 'ava';
import { STINT_RESTS, Stints } from '../../../shards/hosts/stints.js';

test('a stint ends after its rests, and the next starts afresh', (t) => {
  const stints = new Stints();
  const answers = Array.from({ length: STINT_RESTS + 2 }, () => stints.outlasts('a.test', 15_000));
  t.deepEqual([answers.indexOf(false), answers.at(-1)], [STINT_RESTS, true]);
});

test('stints end while more than a quarter of their hosts wait for a place', (t) => {
  const stints = new Stints();
  for (let host = 0; host < 4000; host++) stints.outlasts(`${host}.test`, 15_000);
  t.true(stints.joins('0.test', 999));
  t.false(stints.joins('1.test', 1000));
  for (let host = 2; host < 2000; host++) stints.joins(`${host}.test`, 1000);
  t.false(stints.joins('0.test', 999));
});

test('a host that rests for an hour does not keep its place', (t) => {
  t.false(new Stints().outlasts('a.test', 3_600_000));
});
