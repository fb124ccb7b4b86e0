import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import test from 'ava';
import { unzipSync } from 'fflate';
import { type ZipFile, zipOf } from '../../../../cluster/answers/export/zip.js';

async function* streamOf(files: ZipFile[]): AsyncIterable<ZipFile> {
  yield* files;
}

test('a zip gives back its files, packed, with their checksums', async (t) => {
  const files = [
    { path: 'a/東京.md', contents: [Buffer.alloc(1_000_000, 'fish '), randomBytes(70_000), Buffer.alloc(0)] },
    { path: 'empty', contents: [] },
  ];
  const zip = await buffer(zipOf(streamOf(files)));
  const whole = Buffer.concat(files[0].contents);
  const read = unzipSync(zip);
  t.deepEqual(Object.keys(read), ['a/東京.md', 'empty']);
  t.true(whole.equals(read['a/東京.md']));
  t.is(read.empty.length, 0);
  t.true(zip.length < 100_000);
  const listAt = zip.readUInt32LE(zip.length - 6);
  t.is(zip.readUInt32LE(listAt + 16), crc32(whole));
  t.deepEqual(unzipSync(await buffer(zipOf(streamOf([])))), {});
});

test('a zip holds more files than 16 bits count', async (t) => {
  const files = Array.from({ length: 2 ** 16 + 1 }, (_, at) => ({ path: `${at}`, contents: [] }));
  const last = unzipSync(await buffer(zipOf(streamOf(files))), { filter: ({ name }) => name === '65536' });
  t.deepEqual(Object.keys(last), ['65536']);
});
