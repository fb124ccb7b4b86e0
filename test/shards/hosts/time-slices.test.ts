import test from 'ava';
import { RESTS_PER_SLICE, TimeSlices } from '../../../shards/hosts/time-slices.js';

test('a slice ends after its rests, and the next starts afresh', (t) => {
  const slices = new TimeSlices();
  const answers = Array.from({ length: RESTS_PER_SLICE + 2 }, () => slices.outlasts('a.test', 15_000));
  t.deepEqual([answers.indexOf(false), answers.at(-1)], [RESTS_PER_SLICE, true]);
});

test('slices end while more than a quarter of their hosts wait for a place', (t) => {
  const slices = new TimeSlices();
  for (let host = 0; host < 4000; host++) slices.outlasts(`${host}.test`, 15_000);
  t.true(slices.joins('0.test', 999));
  t.false(slices.joins('1.test', 1000));
  for (let host = 2; host < 2000; host++) slices.joins(`${host}.test`, 1000);
  t.false(slices.joins('0.test', 999));
});

test('a host that rests for an hour does not keep its place', (t) => {
  t.false(new TimeSlices().outlasts('a.test', 3_600_000));
});
