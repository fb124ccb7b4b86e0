import test from 'ava';
import { Duck } from '../../../shards/tables/duck.js';
import { scratchDir } from '../../support/scratch.js';

test('a large result that several threads sort is streamed in order', async (t) => {
  const duck = await Duck.open({ memoryMb: 200, threads: 4, spillFolder: scratchDir(t) });
  t.teardown(() => duck.close());
  await duck.run(`CREATE TABLE t AS SELECT (hash(i) % 1000000)::INTEGER AS n FROM range(400000) r(i)`);
  const numbers = (await duck.all<{ n: number }>('SELECT n FROM t ORDER BY n')).map(({ n }) => n);
  t.is(numbers.length, 400_000);
  t.true(numbers.every((n, at) => n >= (numbers[at - 1] ?? 0)));
});
