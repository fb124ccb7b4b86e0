import test from 'ava';
import { SortedQueue } from '../../../shards/store/sorted-queue.js';
import { seededRandom } from '../../support/random.js';
import { writeBufferRig } from './write-buffer-rig.js';

async function queueRig() {
  const { writeBuffer, advance } = await writeBufferRig();
  const queue = new SortedQueue(writeBuffer, 'q', undefined);
  const set = (key: string, present: boolean) => {
    writeBuffer.setEntry('q', key, present);
    if (present) queue.added(key);
    else queue.drop(key);
  };
  return { queue, set, advance };
}

for (const seed of [1, 2, 3]) {
  test(`a queue longer than its head gives its least entry, whenever the commits fall (seed ${seed})`, async (t) => {
    const { queue, set, advance } = await queueRig();
    const random = seededRandom(seed);
    let model: string[] = [];
    const add = (count: number) => {
      const keys = Array.from({ length: count }, () => `q${random.below(100_000)}`);
      for (const key of keys) set(key, true);
      model = [...new Set([...model, ...keys])].sort();
    };
    add(2500);
    t.false(queue.complete);
    while (model.length > 0) {
      if (random.below(100) === 0) await advance(250);
      if (random.below(500) === 0) queue.rewind();
      const reading = queue.first();
      if (random.below(20) === 0) add(3);
      await reading;
      if (random.below(20) === 0) set(model.splice(random.below(model.length), 1)[0]!, false);
      const least = model.shift();
      if ((await queue.first()) !== least) t.fail(`expected ${least}, and got ${queue.peek()}`);
      if (least) set(least, false);
    }
    t.is(await queue.first(), undefined);
  });
}

test('a skipped entry stays, and one that was dropped from memory alone returns on a rewind', async (t) => {
  const { queue, set } = await queueRig();
  for (const key of ['qb', 'qa']) set(key, true);
  t.is(await queue.first(new Set(['qa'])), 'qb');
  t.is(queue.floor, 'qa');
  queue.drop('qa');
  t.is(await queue.first(), 'qb');
  queue.rewind();
  t.is(await queue.first(), 'qa');
});

test('a queue that is parked between its entries misses no change, and seldom scans the store', async (t) => {
  const { writeBuffer, store, advance } = await writeBufferRig();
  const scan = store.scan.bind(store);
  let scans = 0;
  store.scan = (...range) => {
    scans++;
    return scan(...range);
  };
  const random = seededRandom(4);
  const model = new Set<string>();
  const set = (key: string, present: boolean) => {
    writeBuffer.setEntry('q', key, present);
    model[present ? 'add' : 'delete'](key);
  };
  const near = (): string => `q${1000 + random.below(2000)}`;
  for (let at = 0; at < 1000; at++) set(near(), true);
  for (let turn = 0; turn < 400; turn++) {
    if (random.below(5) === 0) await advance(250);
    if (random.below(3) === 0) set(near(), true);
    if (random.below(5) === 0) set([...model].sort()[random.below(20)]!, false);
    const queue = new SortedQueue(writeBuffer, 'q', 'q');
    const least = [...model].sort()[0]!;
    t.is(await queue.first(), least);
    set(least, false);
    queue.drop(least);
    if (random.below(50) > 0) queue.park();
  }
  t.true(scans < 100);
});
