import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, createReadStream } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { WARCParser } from 'warcio';
import { DiskFiles } from '../../../src/warc/disk-files.js';
import { digestFaults, readResponse } from '../../../src/warc/reader.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { scratchDir } from '../../support/scratch.js';
import { entry, FIRST_FILE, OPTIONS, recordsOf } from './samples.js';

const PAGE = Buffer.from('<p>Some text.</p>'.repeat(1000));

async function store(one: ReturnType<typeof entry>, options = OPTIONS) {
  const files = new MemoryFiles();
  const writer = new WarcWriter(files, options);
  const location = writer.append(one);
  await writer.seal().write();
  const records = await recordsOf(files);
  return { files, location, records, block: records[1]!.block.toString('latin1') };
}

async function commit(writer: WarcWriter) {
  const { mark, write } = writer.seal();
  await write();
  return mark;
}

test('an exchange becomes a response and a request, after the warcinfo', async (t) => {
  const { location, records } = await store(entry('abc'));
  const [info, response, request] = records;
  t.deepEqual(
    records.map(({ type }) => type),
    ['warcinfo', 'response', 'request'],
  );
  t.is(info!.block.toString(), 'format: WARC File Format 1.1\r\nsoftware: shoal\r\n');
  t.is(info!.header('WARC-Filename'), FIRST_FILE);
  t.is(response!.header('WARC-Date'), '2024-01-02T03:04:05.006Z');
  t.is(response!.header('WARC-IP-Address'), '192.0.2.1');
  t.is(request!.header('WARC-Concurrent-To'), response!.header('WARC-Record-ID'));
  t.is(request!.block.toString(), entry('').requestHead);
  t.is(new Set(records.map((record) => record.header('WARC-Record-ID'))).size, 3);
  // The SHA-1 of "abc" is a9993e36…9cd0d89d.
  const digest = 'sha1:VGMT4NSHA2AWVOR6EVYXQUGCNSONBWE5';
  t.deepEqual(location, { file: FIRST_FILE, offset: response!.offset, length: response!.length, digest });
  t.is(response!.header('WARC-Payload-Digest'), digest);
  t.true(records.every((record) => record.header('WARC-Block-Digest')?.startsWith('sha1:')));
  t.deepEqual(records.flatMap(digestFaults), []);
});

for (const { title, head, cut, stored } of [
  {
    title: 'keeps order, case, repeats and bytes',
    head: { status: 999, statusText: 'N\xe4', headers: ['b', '\xff\xa0', 'A', '', 'b', '2', 'content-length', '2'] },
    stored: 'HTTP/1.1 999 N\xe4\r\nb: \xff\xa0\r\nA: \r\nb: 2\r\ncontent-length: 2',
  },
  {
    title: 'does not claim chunking',
    head: { headers: ['Transfer-Encoding', 'chunked'] },
    stored: 'HTTP/1.1 200 OK\r\nX-Shoal-Original-Transfer-Encoding: chunked',
  },
  {
    title: 'does not claim the full length of a cut body',
    head: { httpVersion: '1.0', headers: ['Content-Length', '900'] },
    cut: 'disconnect' as const,
    stored: 'HTTP/1.0 200 OK\r\nX-Shoal-Original-Content-Length: 900',
  },
  {
    title: 'keeps a header that looks renamed apart from one that is',
    head: { headers: ['X-Shoal-Original-Location', '/b'] },
    stored: 'HTTP/1.1 200 OK\r\nX-Shoal-Original-X-Shoal-Original-Location: /b',
  },
  {
    title: 'of HTTP/2 is in the syntax of HTTP/1.1',
    head: { httpVersion: '2', statusText: '', headers: ['server', 'x'] },
    stored: 'HTTP/1.1 200 \r\nserver: x',
  },
]) {
  test(`a stored head ${title}, and reads back as it arrived`, async (t) => {
    const one = entry('0\n', head, { cut }); // This body could be taken for a last chunk.
    const { files, location, block } = await store(one);
    t.is(block, `${stored}\r\n\r\n0\n`);
    const expected = {
      url: one.url,
      head: one.response.head,
      body: Buffer.from('0\n'),
      ...(cut && { truncated: cut }),
    };
    t.deepEqual(await readResponse(files, location), expected);
  });
}

test('line breaks in text from outside start no new header', async (t) => {
  const one = entry('ok', { statusText: 'a\nb', headers: [':status', '200', 'A', '1\r\n\r\n2'] });
  const url = 'http://a.test/<é>\r\nWARC-Truncated: time';
  const { records, block } = await store({ ...one, url }, { ...OPTIONS, info: { software: 'a\r\nb: c' } });
  t.is(records[1]!.header('WARC-Target-URI'), 'http://a.test/%3C%C3%A9%3E%0D%0AWARC-Truncated:%20time');
  t.is(block, 'HTTP/1.1 200 a b\r\nA: 1    2\r\n\r\nok');
  t.regex(records[0]!.block.toString(), /software: a b: c\r\n$/);
});

test('a very long URL is stored whole', async (t) => {
  const url = `http://a.test/${'x'.repeat(40_000)}`;
  const { files, location } = await store({ ...entry('ok'), url });
  t.like(await readResponse(files, location), { url, body: Buffer.from('ok') });
});

test('only a body that is not yet compressed is deflated', async (t) => {
  const shrinks = async (body: Buffer, headers: string[]) =>
    (await store(entry(body, { headers }))).location.length < body.length;
  t.true(await shrinks(PAGE, ['Content-Encoding', 'identity']));
  t.false(await shrinks(PAGE, ['Content-Encoding', 'br']));
  t.false(await shrinks(PAGE, ['Content-Type', 'video/webm']));
  t.false(await shrinks(Buffer.concat([Buffer.from('\x89PNG', 'latin1'), PAGE]), []));
});

test('gzip and warcio read a file that was torn and resumed', async (t) => {
  const folder = scratchDir(t);
  const path = join(folder, FIRST_FILE);
  const files = new DiskFiles(folder);
  const noise = randomBytes(300_000);
  const first = new WarcWriter(files, OPTIONS);
  const places = [
    first.append(entry('')),
    first.append(entry(PAGE, { headers: ['Transfer-Encoding', 'chunked'] })),
    first.append(entry(gzipSync(noise), { headers: ['Content-Encoding', 'gzip'] })),
  ];
  const mark = await commit(first);
  appendFileSync(path, gzipSync(PAGE).subarray(0, 40));
  t.throws(() => execFileSync('gzip', ['-t', path], { stdio: 'pipe' }));

  await files.truncate(FIRST_FILE, mark.length);
  const second = new WarcWriter(files, OPTIONS, mark);
  places.push(second.append(entry('cut', { httpVersion: '2', headers: ['content-length', '9'] }, { cut: 'time' })));
  await commit(second);
  execFileSync('gzip', ['-t', path]);

  const parser = new WARCParser(createReadStream(path));
  const seen = [];
  let count = 0;
  for await (const record of parser) {
    count++;
    const body = Buffer.from(await record.readFully(true));
    if (record.warcType !== 'response') continue;
    seen.push({ offset: parser.offset, status: record.httpHeaders?.statusCode, body });
  }
  const bodies = [Buffer.alloc(0), PAGE, noise, Buffer.from('cut')];
  t.is(count, 9);
  t.deepEqual(
    seen,
    places.map(({ offset }, i) => ({ offset, status: 200, body: bodies[i] })),
  );
});

test('a seal covers what came before it, and nothing is on disk until its write', async (t) => {
  const files = new MemoryFiles();
  const writer = new WarcWriter(files, OPTIONS);
  writer.append(entry('one'));
  const { pendingBytes } = writer;
  const { mark, write } = writer.seal();
  t.deepEqual([mark, writer.pendingBytes], [{ serial: 0, length: pendingBytes }, 0]);
  const later = writer.append(entry('two'));
  t.deepEqual(await files.list(), []);
  await write();
  t.is(await files.size(FIRST_FILE), mark.length);
  await commit(writer);
  t.is((await readResponse(files, later)).body.toString(), 'two');
});

test('files roll at their size or on request, and none is empty', async (t) => {
  const files = new MemoryFiles();
  const writer = new WarcWriter(files, { ...OPTIONS, rollBytes: 2000 });
  writer.roll();
  const places = ['1', '2', '3'].map((body) => writer.append(entry(body)));
  writer.roll();
  writer.roll();
  const mark = await commit(writer);
  t.deepEqual(mark, { serial: 2, length: 0 });
  t.deepEqual(await files.list(), [FIRST_FILE, 'a-00001.warc.gz']);
  t.deepEqual(
    (await recordsOf(files, 'a-00001.warc.gz')).map(({ type }) => type),
    ['warcinfo', 'response', 'request'],
  );
  for (const [i, location] of places.entries()) t.is((await readResponse(files, location)).body.toString(), `${i + 1}`);
});

test('after a full disk the writer stays failed, and a new one goes on from the mark', async (t) => {
  const files = new MemoryFiles();
  const writer = new WarcWriter(files, OPTIONS);
  writer.append(entry('kept'));
  const mark = await commit(writer);
  files.freeBytes = 100;
  writer.append(entry('torn'));
  await t.throwsAsync(commit(writer), { code: 'ENOSPC' });
  files.freeBytes = 1e6;
  writer.append(entry('would be misplaced'));
  await t.throwsAsync(commit(writer), { code: 'ENOSPC' });

  await files.truncate(FIRST_FILE, mark.length);
  const resumed = new WarcWriter(files, OPTIONS, mark);
  const location = resumed.append(entry('next'));
  await commit(resumed);
  t.is(location.offset, mark.length);
  t.is((await recordsOf(files)).length, 5);
});
