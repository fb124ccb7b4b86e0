import { setImmediate as nextTurn } from 'node:timers/promises';
import test from 'ava';
import { gatheringReads } from '../../../shards/store/gathered-reads.js';

test('the reads of one turn are made as one, and each gets its own values or its own error', async (t) => {
  const asked: string[] = [];
  const read = gatheringReads(async (keys) => {
    asked.push(keys.join(''));
    await nextTurn();
    if (keys.includes('!')) throw new Error('Corruption');
    return keys.map((key) => (key === 'c' ? undefined : key.toUpperCase()));
  });
  const first = Promise.all([read(['a', 'b']), read(['c', 'a'])]);
  await nextTurn();
  const [failed, beside] = [t.throwsAsync(read(['!']), { message: 'Corruption' }), read(['d'])];
  t.deepEqual(await first, [
    ['A', 'B'],
    [undefined, 'A'],
  ]);
  await failed;
  t.deepEqual(await beside, ['D']);
  t.deepEqual(asked, ['abca', '!d', '!', 'd']);
});
