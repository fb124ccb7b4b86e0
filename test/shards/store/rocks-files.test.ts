// What becomes of a store whose files are changed under it. Each Node runs this against its own binding.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { RocksStore } from '../../../shards/store/rocks-store.js';
import { HAS_NEW_ROCKS } from '../../../shards/store/rocks-version.js';
import { codeOf, messageOf } from '../../../src/base/errors.js';
import { packageFile } from '../../../src/base/package-file.js';
import { END, type Entry } from '../../../src/ports/store.js';
import { scratchDir } from '../../support/scratch.js';

/** One value in fifty is large enough for a blob file. */
const rowsOf = (round: number): Entry[] =>
  Array.from({ length: 500 }, (_, i) => [`k${1000 + i}`, `${round} ${i * 7919} `.repeat(i % 50 === 0 ? 600 : 4)]);

async function write(folder: string, rows: readonly Entry[]): Promise<void> {
  const store = await RocksStore.open(folder, 'write');
  await store.commit(rows);
  await store.close();
}

async function scanned(folder: string, mode: 'write' | 'read' = 'read'): Promise<Entry[]> {
  const store = await RocksStore.open(folder, mode);
  return store.scan('', END, Number.POSITIVE_INFINITY).finally(() => store.close());
}

const contentsOf = (folder: string) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]);
const tablesIn = (folder: string) => readdirSync(folder).filter((name) => /\.(sst|blob)$/.test(name));

function copyOf(t: ExecutionContext, folder: string): string {
  const copy = scratchDir(t);
  cpSync(folder, copy, { recursive: true });
  return copy;
}

test('a closed store needs none of its logs', async (t) => {
  const folder = scratchDir(t);
  await write(folder, rowsOf(0));
  for (const name of readdirSync(folder)) if (name.endsWith('.log')) rmSync(join(folder, name));
  t.deepEqual(await scanned(folder), rowsOf(0));
  t.deepEqual(await scanned(folder, 'write'), rowsOf(0));
});

test('a reader keeps its rows when a writer has replaced every table, and a later reader sees the new', async (t) => {
  const folder = scratchDir(t);
  // More tables than RocksDB opens unasked. Those that do not overlap are moved down, not merged.
  const parts = Array.from({ length: 25 }, (_, part) => rowsOf(0).slice(part * 20, part * 20 + 20));
  for (const part of parts) await write(folder, part);
  const reader = await RocksStore.open(folder, 'read');
  t.teardown(() => reader.close());
  const old = tablesIn(folder);
  await write(folder, rowsOf(1));
  t.deepEqual(await scanned(folder), rowsOf(1));
  // When a compaction does this is up to RocksDB.
  for (const name of old) rmSync(join(folder, name), { force: true });
  t.deepEqual(await reader.scan('', END, 1000), rowsOf(0));
});

test('readers that open beside a busy writer each see one whole commit, and no older than the last', async (t) => {
  const folder = scratchDir(t);
  let saved = 0;
  await write(folder, rowsOf(saved));
  const writing = (async () => {
    for (; saved < 15; saved++) await write(folder, rowsOf(saved + 1));
  })();
  while (saved < 15) {
    const least = saved;
    const rows = await scanned(folder);
    const round = Number.parseInt(rows[0]?.[1] ?? '', 10);
    t.true(round >= least);
    t.deepEqual(rows, rowsOf(round));
  }
  await writing;
});

test('a folder that cannot be written is read, and stays as it was', async (t) => {
  const folder = scratchDir(t);
  await write(folder, rowsOf(0));
  const before = contentsOf(folder);
  chmodSync(folder, 0o555);
  t.deepEqual(await scanned(folder).finally(() => chmodSync(folder, 0o755)), rowsOf(0));
  t.deepEqual(contentsOf(folder), before);
});

const flipAt = (share: number) => (path: string) => {
  const bytes = readFileSync(path);
  const at = Math.floor((bytes.length - 1) * share);
  if (bytes.length > 0) bytes.writeUInt8(bytes.readUInt8(at) ^ 0x04, at);
  writeFileSync(path, bytes);
};
const cutTo = (share: number) => (path: string) => truncateSync(path, Math.floor(readFileSync(path).length * share));

const HARMS: Record<string, (path: string) => void> = {
  deleted: (path) => rmSync(path),
  emptied: cutTo(0),
  'cut in half': cutTo(0.5),
  'cut near its end': cutTo(0.99),
  'changed at its start': flipAt(0),
  'changed in its middle': flipAt(0.4),
  'changed near its end': flipAt(0.97),
  'changed at its end': flipAt(1),
};

for (const [harm, apply] of Object.entries(HARMS)) {
  test(`with any one file ${harm}, a store gives all its rows or is called damaged, and keeps its tables`, async (t) => {
    const sound = scratchDir(t);
    await write(sound, rowsOf(0).slice(0, 250));
    await write(sound, rowsOf(0).slice(250));
    const noticed: string[] = [];
    for (const name of readdirSync(sound)) {
      const folder = copyOf(t, sound);
      apply(join(folder, name));
      const tables = tablesIn(folder);
      for (const mode of ['read', 'write'] as const) {
        try {
          t.deepEqual(await scanned(folder, mode), rowsOf(0), `${name}, ${mode}`);
        } catch (error) {
          t.is(codeOf(error), 'STORE_DAMAGED', `${name}, ${mode}: ${messageOf(error)}`);
          t.regex(messageOf(error), /shoal verify --repair/);
          t.deepEqual(tablesIn(folder), tables);
          noticed.push(name);
        }
      }
    }
    t.deepEqual(
      noticed.filter((name) => !/^(CURRENT|(MANIFEST|OPTIONS)-\d+|\d+\.(sst|blob))$/.test(name)),
      [],
      'RocksDB needs no other file',
    );
    t.true(noticed.includes('CURRENT'));
  });
}

test('a store of RocksDB 11 is read from Node 22 on; Node 20 names the remedy and leaves it alone', async (t) => {
  const folder = copyOf(t, packageFile('test/shards/store/rocksdb-11'));
  const before = contentsOf(folder);
  if (HAS_NEW_ROCKS) t.deepEqual(await scanned(folder), [['a', '1']]);
  else {
    for (const mode of ['read', 'write'] as const) {
      await t.throwsAsync(scanned(folder, mode), { code: 'NEEDS_NEWER_NODE', message: /Run shoal with Node 22/ });
    }
  }
  t.deepEqual(contentsOf(folder), before);
});
