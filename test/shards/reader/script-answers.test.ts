import { randomUUID } from 'node:crypto';
import test from 'ava';
import { readRecords } from '../../../shards/reader/records.js';
import { listScriptAnswers } from '../../../shards/reader/script-answers.js';
import { ACCEPT } from '../../../shards/visit/exchange.js';
import type { WarcEntry } from '../../../src/warc/records.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { all } from '../../support/all.js';
import { MemoryFiles } from '../../support/memory-files.js';

test("scripts' answers are told from the crawler's and a login's, also in files that name no purpose", async (t) => {
  const files = new MemoryFiles();
  const warc = new WarcWriter(files, { prefix: 'disk', info: {}, newUuid: randomUUID });
  const append = (path: string, accept: string, rest: Partial<WarcEntry> = {}, status = 200) =>
    warc.append({
      url: `http://a.test${path}`,
      atMs: 0,
      requestHead: `${rest.requestBody ? 'POST' : 'GET'} ${path} HTTP/1.1\r\nAccept: ${accept}\r\n\r\n`,
      response: { head: { httpVersion: '1.1', status, statusText: '', headers: [] }, body: [], decodedBytes: 0 },
      ...rest,
    });
  append('/robots.txt', ACCEPT);
  append('/format-1', '*/*');
  append('/token', '*/*', { purpose: 'login' });
  append('/part.html', ACCEPT, { purpose: 'script' });
  append('/unchanged', '*/*', { purpose: 'script' }, 304);
  const post = append('/upload', '*/*', { purpose: 'script', requestBody: Buffer.alloc(1024 * 1024) });
  await warc.seal().write();

  const answers = (await all(listScriptAnswers(files, undefined))).flatMap((batch) => batch.answers);
  t.deepEqual(
    answers.map(({ capture, postQuery }) => [new URL(capture!.url!).pathname, postQuery?.length]),
    [
      ['/format-1', undefined],
      ['/part.html', undefined],
      ['/upload', 4096],
    ],
  );
  const parts = await all(readRecords(files, { file: post.file, places: [post], withBytes: true }));
  t.is(post.offset + Buffer.concat(parts.map(({ bytes }) => bytes)).length, await files.size(post.file));
});
