import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { DROPPING_FORMAT, META_KEY, STORE_FORMAT } from '../../../shards/model/keys.js';
import { newMeta } from '../../../shards/model/meta.js';
import { readMeta } from '../../../shards/store/read-meta.js';
import { explainRocksError } from '../../../shards/store/rocks-errors.js';
import { RocksStore } from '../../../shards/store/rocks-store.js';
import { END, type Entry, type Store } from '../../../src/ports/store.js';
import { MemoryStore } from '../../support/memory-store.js';
import { scratchDir } from '../../support/scratch.js';

async function rocks(t: ExecutionContext, folder = scratchDir(t), mode: 'write' | 'read' = 'write') {
  const store = await RocksStore.open(folder, mode);
  t.teardown(() => store.close());
  return store;
}

const kinds: Record<string, (t: ExecutionContext) => Promise<Store>> = {
  RocksStore: (t) => rocks(t),
  MemoryStore: async () => new MemoryStore(),
};

for (const [kind, open] of Object.entries(kinds)) {
  test(`${kind} applies writes in order, and tells an empty value from none`, async (t) => {
    const store = await open(t);
    await Promise.all([
      store.commit(Object.entries({ a: 'old', b: 'gone', c: '' })),
      store.commit([]),
      store.commit([
        ['a', undefined],
        ['a', 'né\0w 🐟'],
        ['b', undefined],
        ['never', undefined],
      ]),
    ]);
    t.deepEqual(await store.getMany(['c', 'b', 'a', 'c']), ['', undefined, 'né\0w 🐟', '']);
    t.deepEqual(await store.getMany([]), []);
    t.deepEqual(await store.scan('', END, Number.POSITIVE_INFINITY), Object.entries({ a: 'né\0w 🐟', c: '' }));
  });

  test(`${kind} scans from the lower bound to before the upper, up to the limit`, async (t) => {
    const store = await open(t);
    await store.commit([...'dbeac'].map((key) => [key, key]));
    for (const [from, to, limit, keys] of [
      ['b', 'd', 9, 'bc'],
      ['aa', 'z', 2, 'bc'],
      ['a', 'z', 1, 'a'],
      ['a', 'z', 0, ''],
      ['d', 'b', 9, ''],
      ['a', '', 9, ''],
    ] as const) {
      t.is((await store.scan(from, to, limit)).map(([key]) => key).join(''), keys);
    }
  });

  test(`${kind} takes keys as long as any URL, and values as buffers`, async (t) => {
    const store = await open(t);
    const rows = [10, 5000, 200_000].map((length): Entry => ['k'.repeat(length), `é${length}`]);
    await store.commit(rows.map(([key, value]) => [key, Buffer.from(`[${value}]`).subarray(1, -1)]));
    t.deepEqual(await store.scan('k', 'l', 9), rows);
    for (const [key, value] of rows) {
      t.deepEqual(await store.getMany([key, `${key}k`]), [value, undefined]);
      t.deepEqual(await store.scan(key, `${key}k`, 9), [[key, value]]);
    }
  });

  test(`${kind} gives a whole scan of many rows, and of large ones`, async (t) => {
    const store = await open(t);
    const rows = Array.from({ length: 3000 }, (_, i): Entry => [`k${1000 + i}`, `${i}`.repeat(i < 6 ? 600_000 : 1)]);
    await store.commit(rows);
    t.deepEqual(await store.scan('k', 'l', 2500), rows.slice(0, 2500));
  });
}

test('closing waits for calls under way, refuses later ones, and keeps what was committed', async (t) => {
  const folder = join(scratchDir(t), 'new/store');
  const store = await rocks(t, folder);
  await store.commit(Object.entries({ a: '1', b: '2' }));
  const [scanned] = await Promise.all([store.scan('a', 'c', 9), store.commit([['c', '3']]), store.close()]);
  t.is(scanned.length, 2);
  await t.throwsAsync(store.getMany(['a']), { code: 'STORE_CLOSED' });
  t.deepEqual(await (await rocks(t, folder)).getMany(['c']), ['3']);
});

test('a store has one writer, and a reader beside it changes no file', async (t) => {
  const folder = scratchDir(t);
  await (await rocks(t, folder)).commit([['a', '1']]);
  await t.throwsAsync(RocksStore.open(`${folder}/.`, 'write'), { code: 'STORE_BUSY' });
  const listing = () => ['.', ...readdirSync(folder)].map((name) => [name, statSync(join(folder, name)).mtimeMs]);
  const before = listing();
  const reader = await rocks(t, folder, 'read');
  t.deepEqual(await reader.getMany(['a']), ['1']);
  t.deepEqual(await reader.scan('a', 'b', 9), [['a', '1']]);
  await t.throwsAsync(reader.commit([['a', '2']]));
  await reader.close();
  t.deepEqual(listing(), before);
});

test('a store that is absent or damaged says so', async (t) => {
  const folder = join(scratchDir(t), 'store');
  await t.throwsAsync(RocksStore.open(folder, 'read'), { code: 'NO_STORE' });
  t.false(existsSync(folder));
  await (await rocks(t, folder)).close();
  writeFileSync(join(folder, 'CURRENT'), 'rubbish');
  await t.throwsAsync(RocksStore.open(folder, 'write'), { code: 'STORE_DAMAGED' });
});

test("RocksDB's words for a full disk become DISK_FULL", (t) => {
  const error = new Error('IO error: No space left on deviceWhile appending to file: s/000003.log');
  t.like(explainRocksError(error, 's'), { code: 'DISK_FULL', blame: 'halted' });
});

test('readMeta refuses only a newer format', async (t) => {
  const store = new MemoryStore();
  t.is(await readMeta(store, 'here'), undefined);
  await store.commit([[META_KEY, JSON.stringify(newMeta(STORE_FORMAT, 'd'))]]);
  t.is((await readMeta(store, 'here'))?.disk, 'd');
  await store.commit([[META_KEY, JSON.stringify(newMeta(DROPPING_FORMAT + 1, 'd'))]]);
  await t.throwsAsync(readMeta(store, 'here'), { code: 'NEWER_FORMAT', message: /here.*Upgrade/ });
});

test('a store that grows large is opened again with a larger buffer, and loses no call', async (t) => {
  const folder = scratchDir(t);
  const store = await RocksStore.open(folder, 'write', 1);
  t.teardown(() => store.close());
  const hasLargeBuffer = () =>
    readdirSync(folder)
      .filter((name) => /^OPTIONS-\d+$/.test(name))
      .some((name) => readFileSync(join(folder, name), 'utf8').includes(`write_buffer_size=${32 * 1024 * 1024}`));
  t.false(hasLargeBuffer());
  // More than a write buffer, so that a table file is written.
  await store.commit([['large', 'x'.repeat(17 * 1024 * 1024)]]);
  for (let count = 0; count < 5000 && !hasLargeBuffer(); count++) {
    const commit = store.commit([['count', `${count}`]]);
    const [, [entry]] = await Promise.all([commit, store.scan('count', 'd', 1), store.getMany(['count'])]);
    t.true(count === 0 || Number(entry?.[1]) >= count - 1);
    t.deepEqual(await store.getMany(['count']), [`${count}`]);
  }
  t.true(hasLargeBuffer());
  t.is((await store.getMany(['large']))[0]?.length, 17 * 1024 * 1024);
});
