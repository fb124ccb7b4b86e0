import test from 'ava';
import { DiskFiles } from '../../../src/warc/disk-files.js';
import { readResponse, scanWarc } from '../../../src/warc/reader.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { scratchDir } from '../../support/scratch.js';

const entry = (url: string, status = 200, text = 'the same') => ({
  url,
  atMs: 0,
  requestHead: '',
  response: {
    head: { httpVersion: '1.1', status, statusText: '', headers: [] },
    body: [Buffer.from(text)],
    decodedBytes: text.length,
  },
});

test('an identical body refers only to its own file, a 304 to any, and each reads as the body', async (t) => {
  const files = new DiskFiles(scratchDir(t));
  let ids = 0;
  const writer = new WarcWriter(files, { prefix: 'a', info: {}, newUuid: () => `${ids++}` });
  const first = writer.appendOnce(entry('http://a.test/1'));
  const second = writer.appendOnce(entry('http://a.test/2'));
  writer.roll();
  const third = writer.appendOnce(entry('http://a.test/3'));
  const unchanged = writer.appendNotModified(entry('http://a.test/1', 304, ''), second.original!);
  await writer.seal().write();

  const types = [];
  for (const file of await files.list()) for await (const { type } of scanWarc(files, file)) types.push(type);
  t.deepEqual(types, ['warcinfo', 'response', 'revisit', 'warcinfo', 'response', 'revisit']);
  for (const location of [first.location, second.location, third.location, unchanged]) {
    t.is((await readResponse(files, location)).body.toString(), 'the same');
  }
});
