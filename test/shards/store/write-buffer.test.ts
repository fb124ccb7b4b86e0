import test from 'ava';
import type { WriteBuffer } from '../../../shards/store/write-buffer.js';
import { writeBufferRig } from './write-buffer-rig.js';

const KEY = '0001ha.test';
const readRow = (writeBuffer: WriteBuffer) => writeBuffer.transact([KEY], (read) => read(KEY));

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

test('changes are read back at once, and share one commit 250 ms after the first', async (t) => {
  const { writeBuffer, store, advance } = await writeBufferRig();
  writeBuffer.set(KEY, { n: 1 });
  await advance(249);
  writeBuffer.set(KEY, { n: 2 });
  t.deepEqual(await readRow(writeBuffer), { n: 2 });
  t.deepEqual(await store.getMany([KEY]), [undefined]);
  await advance(1);
  t.deepEqual(await store.getMany([KEY]), ['{"n":2}']);
  await advance(1000);
  t.like(writeBuffer, { commits: 1, dirty: false });
});

test('whoever waits for a commit gets it 20 ms after the last', async (t) => {
  const { writeBuffer, advance } = await writeBufferRig();
  writeBuffer.touch();
  await advance(250);
  writeBuffer.touch();
  const committed = writeBuffer.committed();
  await advance(19);
  t.is(writeBuffer.commits, 1);
  await advance(1);
  await committed;
  t.is(writeBuffer.commits, 2);
});

test('a change made during a slow commit waits for it, and is then committed', async (t) => {
  const { writeBuffer, store, advance } = await writeBufferRig();
  const { open, opened } = gate();
  const commit = store.commit.bind(store);
  let started = 0;
  store.commit = (writes) => {
    started++;
    return opened.then(() => commit(writes));
  };
  writeBuffer.set(KEY, { n: 1 });
  await advance(250);
  writeBuffer.set(KEY, undefined);
  await advance(1000);
  t.is(started, 1);
  t.is(await readRow(writeBuffer), undefined);
  open();
  await advance(0);
  await advance(0);
  t.like(writeBuffer, { commits: 2, dirty: false });
  t.deepEqual(await store.getMany([KEY]), [undefined]);
});

test('a read that is overtaken by a commit does not bring back the old row', async (t) => {
  const { writeBuffer, store, advance } = await writeBufferRig();
  const { open, opened } = gate();
  store.getMany = () => opened.then(() => ['{"n":1}']);
  const slow = readRow(writeBuffer);
  writeBuffer.set(KEY, { n: 2 });
  await advance(250);
  open();
  t.deepEqual([await slow, await readRow(writeBuffer)], [{ n: 2 }, { n: 2 }]);
});

for (const key of [KEY, '0001ua.test http://a.test/', '0001ra.test http://a.test', 'b0001 a.test']) {
  test(`the row ${key} is loaded once, and its cached copy never outlives a change`, async (t) => {
    const { writeBuffer, store, advance } = await writeBufferRig();
    const read = () => writeBuffer.transact([key], (row) => row(key));
    await store.commit([[key, '{"n":1}']]);
    await writeBuffer.transact([key], () => {});
    t.false(writeBuffer.mustLoad(key));
    t.deepEqual(await read(), { n: 1 });
    for (const row of [{ n: 2 }, undefined, { n: 3 }]) {
      writeBuffer.set(key, row);
      await advance(250);
      t.deepEqual([await read(), await read()], [row, row]);
    }
  });
}

test('a transaction may read only the rows that it named', async (t) => {
  const { writeBuffer } = await writeBufferRig();
  await t.throwsAsync(
    writeBuffer.transact([], (read) => read(KEY)),
    { message: /did not name it/ },
  );
});

for (const failing of ['WARC', 'store']) {
  test(`once the ${failing} cannot be written, nothing is committed or read`, async (t) => {
    const { writeBuffer, store, advance, failures } = await writeBufferRig();
    const fail = () => Promise.reject(Object.assign(new Error('full'), { code: 'ENOSPC' }));
    if (failing === 'store') store.commit = fail;
    else writeBuffer.warc.seal = () => ({ mark: { serial: 0, length: 9 }, write: fail });
    writeBuffer.set(KEY, { n: 1 });
    const refused = t.throwsAsync(writeBuffer.committed(), { code: 'DISK_FULL' });
    await advance(250);
    await refused;
    await t.throwsAsync(readRow(writeBuffer), { code: 'DISK_FULL' });
    t.is(failures.length, 1);
    t.deepEqual(await store.getMany([KEY]), [undefined]);
    // A batch whose write failed may still be recovered, and then needs its WARC bytes.
    t.deepEqual(writeBuffer.tornPast, failing === 'WARC' ? { mark: undefined } : undefined);
  });
}
