import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { DiskFiles, writeFully } from '../../../src/warc/disk-files.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { scratchDir } from '../../support/scratch.js';

const chunksOf = (...texts: string[]) => texts.map((text) => Buffer.from(text));

// The simulator is only as good as the likeness of the two.
for (const kind of ['DiskFiles', 'MemoryFiles']) {
  test(`${kind} appends, reads, truncates and removes`, async (t) => {
    const files = kind === 'DiskFiles' ? new DiskFiles(join(scratchDir(t), 'new', 'warc')) : new MemoryFiles();
    t.deepEqual([await files.list(), await files.size('a')], [[], undefined]);
    await files.append('b', Array(3000).fill(Buffer.from('xy'))); // More than one writev call takes.
    await files.append('a', chunksOf('one', '', 'two'));
    await files.truncate('a', 4);
    await files.append('a', chunksOf('en'));
    t.is((await files.read('a', 2, 99)).toString(), 'eten');
    t.is((await files.read('a', 99, 1)).length, 0);
    t.deepEqual([await files.list(), await files.size('b')], [['a', 'b'], 6000]);
    await files.remove('a');
    await files.remove('a');
    await t.throwsAsync(files.read('a', 0, 1), { code: 'ENOENT' });
  });
}

test('a name that is not a plain file name is refused, and creates no folder', async (t) => {
  const folder = join(scratchDir(t), 'warc');
  for (const name of ['', '.', '..', '../a', 'a/b', 'a\\b', 'a\0']) {
    await t.throwsAsync(new DiskFiles(folder).append(name, chunksOf('x')), { code: 'BAD_FILE_NAME' });
  }
  t.false(existsSync(folder));
});

test('short writes are continued until the disk is full, and its error passes through', async (t) => {
  const full = Object.assign(new Error('no space'), { code: 'ENOSPC' });
  let written = '';
  const file = {
    async writev(chunks: Buffer[]) {
      if (written.length >= 11) throw full;
      const taken = Buffer.concat(chunks).subarray(0, 2);
      written += taken;
      return { bytesWritten: taken.length };
    },
  };
  await writeFully(file, chunksOf('abc', 'd', 'efghi'));
  t.is(written, 'abcdefghi');
  await t.throwsAsync(writeFully(file, chunksOf('jklm')), { is: full });
});
