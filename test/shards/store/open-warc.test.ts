import test from 'ava';
import { newMeta } from '../../../shards/model/meta.js';
import { openWarc } from '../../../shards/store/open-warc.js';
import { MemoryFiles } from '../../support/memory-files.js';

const OWN = ['a-00000.warc.gz', 'a-00001.warc.gz', 'a-100000.warc.gz'];
const OTHERS = ['a-00001-00000.warc.gz', 'a-1.warc.gz', 'a-notes.warc.gz', 'b-00009.warc.gz'];

async function opened(warc: { serial: number; length: number } | undefined, hasAllCommits: boolean, names = OWN) {
  const files = new MemoryFiles();
  for (const name of [...names, ...OTHERS]) await files.append(name, [Buffer.alloc(5)]);
  const warnings: string[] = [];
  const ports = { files, newUuid: () => 'id', warn: (message: string) => warnings.push(message) };
  const { mark } = (await openWarc(ports, { ...newMeta(1, 'a'), warc }, hasAllCommits)).seal();
  const sizesOf = (some: string[]) => Promise.all(some.map((name) => files.size(name)));
  const aside = await sizesOf((await files.list()).filter((name) => name.endsWith('.aside')).sort());
  return { mark, sizes: await sizesOf(OWN), others: await sizesOf(OTHERS), aside, warnings };
}

for (const { title, mark, sizes, aside } of [
  { title: 'no mark', mark: undefined, sizes: [undefined, undefined, undefined], aside: [5, 5, 5] },
  { title: 'a mark inside a file', mark: { serial: 1, length: 3 }, sizes: [5, 3, undefined], aside: [2, 5] },
  { title: 'a mark before a file', mark: { serial: 1, length: 0 }, sizes: [5, undefined, undefined], aside: [5, 5] },
]) {
  test(`with ${title}, what is uncommitted is set aside, of its own prefix only`, async (t) => {
    t.like(await opened(mark, true), { mark: mark ?? { serial: 0, length: 0 }, sizes, aside, others: [5, 5, 5, 5] });
  });

  test(`with ${title}, a tail that may have been committed stays, and a new file follows`, async (t) => {
    const found = await opened(mark, false);
    t.like(found, { mark: { serial: 100_001, length: 0 }, sizes: [5, 5, 5] });
    t.deepEqual(found.aside, []);
  });
}

test('a file that has lost committed bytes is named and left alone, and a new file follows', async (t) => {
  const found = await opened({ serial: 1, length: 6 }, true, OWN.slice(0, 2));
  t.like(found, { mark: { serial: 2, length: 0 }, sizes: [5, 5, undefined] });
  t.regex(found.warnings.join(), /a-00001\.warc\.gz lacks its last 1 bytes.*verify --repair/);
});

test('where the disk has no room for a tail, it stays, and no part of it is left beside', async (t) => {
  const files = new MemoryFiles();
  await files.append(OWN[0]!, [Buffer.alloc(5)]);
  files.freeBytes = 2;
  await t.throwsAsync(openWarc({ files, newUuid: () => 'id' }, newMeta(1, 'a'), true), { code: 'ENOSPC' });
  t.deepEqual(await files.list(), [OWN[0]]);
  t.is(await files.size(OWN[0]!), 5);
});
