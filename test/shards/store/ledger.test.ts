import test from 'ava';
import type { Ledger } from '../../../shards/store/ledger.js';
import { ledgerRig } from './ledger-rig.js';

const KEY = '0001ha.test';
const readRow = (ledger: Ledger) => ledger.transact([KEY], (read) => read(KEY));

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

test('changes are read back at once, and share one commit 250 ms after the first', async (t) => {
  const { ledger, store, advance } = await ledgerRig();
  ledger.set(KEY, { n: 1 });
  await advance(249);
  ledger.set(KEY, { n: 2 });
  t.deepEqual(await readRow(ledger), { n: 2 });
  t.deepEqual(await store.getMany([KEY]), [undefined]);
  await advance(1);
  t.deepEqual(await store.getMany([KEY]), ['{"n":2}']);
  await advance(1000);
  t.like(ledger, { commits: 1, dirty: false });
});

test('whoever waits for a commit gets it 20 ms after the last', async (t) => {
  const { ledger, advance } = await ledgerRig();
  ledger.touch();
  await advance(250);
  ledger.touch();
  const committed = ledger.committed();
  await advance(19);
  t.is(ledger.commits, 1);
  await advance(1);
  await committed;
  t.is(ledger.commits, 2);
});

test('a change made during a slow commit waits for it, and is then committed', async (t) => {
  const { ledger, store, advance } = await ledgerRig();
  const { open, opened } = gate();
  const commit = store.commit.bind(store);
  let started = 0;
  store.commit = (writes) => {
    started++;
    return opened.then(() => commit(writes));
  };
  ledger.set(KEY, { n: 1 });
  await advance(250);
  ledger.set(KEY, undefined);
  await advance(1000);
  t.is(started, 1);
  t.is(await readRow(ledger), undefined);
  open();
  await advance(0);
  await advance(0);
  t.like(ledger, { commits: 2, dirty: false });
  t.deepEqual(await store.getMany([KEY]), [undefined]);
});

test('a read that is overtaken by a commit does not bring back the old row', async (t) => {
  const { ledger, store, advance } = await ledgerRig();
  const { open, opened } = gate();
  store.getMany = () => opened.then(() => ['{"n":1}']);
  const slow = readRow(ledger);
  ledger.set(KEY, { n: 2 });
  await advance(250);
  open();
  t.deepEqual([await slow, await readRow(ledger)], [{ n: 2 }, { n: 2 }]);
});

test('a transaction may read only the rows that it named', async (t) => {
  const { ledger } = await ledgerRig();
  await t.throwsAsync(
    ledger.transact([], (read) => read(KEY)),
    { message: /did not name it/ },
  );
});

for (const failing of ['WARC', 'store']) {
  test(`once the ${failing} cannot be written, nothing is committed or read`, async (t) => {
    const { ledger, store, advance, failures } = await ledgerRig();
    const fail = () => Promise.reject(Object.assign(new Error('full'), { code: 'ENOSPC' }));
    if (failing === 'store') store.commit = fail;
    else ledger.warc.seal = () => ({ mark: { serial: 0, length: 9 }, write: fail });
    ledger.set(KEY, { n: 1 });
    const refused = t.throwsAsync(ledger.committed(), { code: 'DISK_FULL' });
    await advance(250);
    await refused;
    await t.throwsAsync(readRow(ledger), { code: 'DISK_FULL' });
    t.is(failures.length, 1);
    t.deepEqual(await store.getMany([KEY]), [undefined]);
    // A batch whose write failed may still be recovered, and then needs its WARC bytes.
    t.deepEqual(ledger.tornPast, failing === 'WARC' ? { mark: undefined } : undefined);
  });
}
