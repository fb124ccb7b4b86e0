import test from 'ava';
import { targetsOf } from '../../../cluster/catalog/ring.js';

const shards = (count: number): string[] => Array.from({ length: count }, (_, index) => `shard-${index + 1}`);

test('going from 4 to 5 shards moves at most a quarter of the ranges, all to the new shard', (t) => {
  const before = targetsOf(shards(4));
  const moved = targetsOf(shards(5)).filter((target, range) => target !== before[range]);
  t.true(moved.length <= before.length / 4, `${moved.length} ranges moved`);
  t.deepEqual([...new Set(moved)], ['shard-5']);
});

test('no shard of 5 has over 1.25 times its share of the ranges', (t) => {
  const targets = targetsOf(shards(5));
  for (const id of shards(5)) t.true(targets.filter((target) => target === id).length <= (1.25 * targets.length) / 5);
});
