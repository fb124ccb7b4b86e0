import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import test from 'ava';
import { DiskFiles } from '../../../src/warc/disk-files.js';
import { storedMember } from '../../../src/warc/gzip.js';
import { digestFaults, readResponse, responseOf, scanWarc } from '../../../src/warc/reader.js';
import { Splitter } from '../../../src/warc/splitter.js';
import { conformancePath, conformanceTest } from '../../support/conformance.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { FIRST_FILE, recordsOf } from './samples.js';

function record(block: Buffer | string, fields = '') {
  const bytes = Buffer.from(block);
  const header = `WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <http://a.test/>\r\n${fields}Content-Length: ${bytes.length}\r\n\r\n`;
  return Buffer.concat([Buffer.from(header), bytes, Buffer.from('\r\n\r\n')]);
}

async function fileOf(...chunks: Buffer[]) {
  const files = new MemoryFiles();
  await files.append(FIRST_FILE, chunks);
  return files;
}

const OK = record('HTTP/1.1 200 OK\r\n\r\nok');
const onlyRecord = async (bytes: Buffer) => (await recordsOf(await fileOf(bytes)))[0]!;

conformanceTest("other tools' files are read, with the offsets of their index", async (t) => {
  const files = new DiskFiles(conformancePath('warc'));
  const gzipped = await recordsOf(files, 'example.warc.gz');
  const plain = await recordsOf(files, 'example.warc');
  const chunked = await recordsOf(files, 'example-iana.org-chunked.warc');
  t.is(gzipped.map(({ type }) => type).join(), 'warcinfo,warcinfo,response,request,revisit,request');
  t.deepEqual([plain.length, chunked.length], [7, 3]);
  t.deepEqual([...gzipped, ...plain, ...chunked].flatMap(digestFaults), []);

  const index = readFileSync(conformancePath('warc/example.cdxj'), 'utf8')
    .match(/\{.*\}/g)!
    .map((json) => JSON.parse(json));
  t.deepEqual(
    [gzipped[2]!, gzipped[4]!].map(({ offset, length }) => [offset, length]),
    index.map(({ offset, length }) => [Number(offset), Number(length)]),
  );
  const response = await readResponse(files, { file: 'example.warc', ...plain[2]! });
  t.regex(gunzipSync(response.body).toString(), /Example Domain/);
  t.regex(responseOf(chunked[1]!)!.body.toString(), /^<!doctype html>.*<\/html>\s*$/s);
});

test('records of any size are read from plain, record-gzipped and whole-gzipped files', async (t) => {
  const blocks = [Buffer.alloc(0), randomBytes(1_500_000), Buffer.alloc(5_000_000, 'x'), Buffer.from('\r\nWARC/')];
  const records = blocks.map((block) => record(block));
  const members = records.map((bytes) => gzipSync(bytes));
  for (const { chunks, lengths } of [
    { chunks: records, lengths: records.map(({ length }) => length - 4) },
    { chunks: members, lengths: members.map(({ length }) => length) },
    { chunks: [gzipSync(Buffer.concat(records))], lengths: [0, 0, 0, 0] },
  ]) {
    const found = await recordsOf(await fileOf(...chunks));
    t.deepEqual(
      found.map(({ length }) => length),
      lengths,
    );
    t.true(found.every(({ block }, i) => block.equals(blocks[i]!)));
    t.is(found[3]!.header('warc-target-uri'), 'http://a.test/');
  }
});

test('the first record of a whole-gzipped file comes before the rest is read', async (t) => {
  const files = await fileOf(storedMember(Buffer.concat(Array(200).fill(record(Buffer.alloc(100_000))))));
  const read = files.read.bind(files);
  let furthest = 0;
  files.read = (name, offset, length) => {
    furthest = Math.max(furthest, offset + length);
    return read(name, offset, length);
  };
  for await (const _ of scanWarc(files, FIRST_FILE)) break;
  t.true(furthest < 6_000_000, `read ${furthest} of 20 MB`);
});

test('records are the same however their bytes are split', (t) => {
  const bytes = Buffer.concat([OK, OK]);
  const whole = [...new Splitter().push(bytes)];
  const splitter = new Splitter();
  t.is(whole.length, 2);
  t.deepEqual(
    [...bytes].flatMap((byte) => [...splitter.push(Buffer.of(byte))]),
    whole,
  );
});

test('a stored member is valid gzip on each side of a block boundary', (t) => {
  for (const size of [0, 1, 65_534, 65_535, 65_536, 131_070]) {
    const content = randomBytes(size);
    t.true(gunzipSync(storedMember(content)).equals(content), `${size} bytes`);
  }
});

test('a gzip header may have an extra field and a name, as wget and gzip write', async (t) => {
  const member = gzipSync(OK);
  member[3] = 4 | 8;
  const bytes = Buffer.concat([member.subarray(0, 10), Buffer.from('\x04\0sl\0\0name\0'), member.subarray(10)]);
  t.is((await onlyRecord(bytes)).length, bytes.length);
});

test('a tail torn at any byte is reported at its offset, and is not read past endOffset', async (t) => {
  for (const [whole, lastTear] of [
    [gzipSync(OK), 1],
    [OK, 5],
  ] as const) {
    for (let kept = 1; kept <= whole.length - lastTear; kept++) {
      const files = await fileOf(whole, whole.subarray(0, kept));
      const message = new RegExp(`^${FIRST_FILE} is damaged at offset ${whole.length}:`);
      await t.throwsAsync(recordsOf(files), { code: 'WARC_DAMAGED', message }, `${kept} bytes kept`);
      t.is((await recordsOf(files, FIRST_FILE, whole.length)).length, 1);
    }
  }
});

const flipped = storedMember(OK);
flipped[flipped.length - 13]! ^= 1;
for (const [title, bytes, message] of [
  ['a changed byte', flipped, /checksum/],
  ['an empty file', Buffer.alloc(0), /ends too soon/],
  ['another format', Buffer.from('<html>'), /no WARC record/],
  ['a record with no length', Buffer.from('WARC/1.1\r\n\r\n'), /Content-Length/],
  ['an absurd length', Buffer.from('WARC/1.1\r\nContent-Length: 99999999999\r\n\r\n'), /limit/],
  ['an endless header', Buffer.from('WARC/1.1\r\n'.padEnd(2_000_000, 'x')), /does not end/],
  ['a record that is not HTTP', record('dns'), /no response record/],
] as const) {
  test(`readResponse reports ${title}`, async (t) => {
    const place = { file: FIRST_FILE, offset: 0, length: bytes.length || 1 };
    await t.throwsAsync(readResponse(await fileOf(bytes), place), { code: 'WARC_DAMAGED', message });
  });
}

test('a missing file is reported as damage', async (t) => {
  const expected = { code: 'WARC_DAMAGED', message: /missing/ };
  await t.throwsAsync(readResponse(new MemoryFiles(), { file: FIRST_FILE, offset: 0, length: 9 }), expected);
  await t.throwsAsync(recordsOf(new MemoryFiles()), expected);
});

for (const [title, stored, body] of [
  ['kept', '2\r\nok\r\n1 ;x=y\r\n!\r\n0\r\nTrailer: a\r\n\r\n', 'ok!'],
  ['kept and cut short', '2\r\nok\r\n9\r\n!', 'ok!'],
  ['already removed', '<p>\r\nok', '<p>\r\nok'],
]) {
  test(`responseOf gives the body when chunking was ${title}`, async (t) => {
    const found = await onlyRecord(record(`HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n${stored}`));
    t.is(responseOf(found)?.body.toString(), body);
  });
}

test('responseOf takes bare LFs, folded lines, stray lines and no reason phrase', async (t) => {
  const found = await onlyRecord(record('HTTP/1.0 404\nA: 1\n\t2\noops\nB:3\n\nno'));
  t.deepEqual(responseOf(found)?.head, {
    httpVersion: '1.0',
    status: 404,
    statusText: '',
    headers: ['A', '1 2', 'B', '3'],
  });
});

test('digestFaults names the digests that do not match', async (t) => {
  const block = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n';
  const faults = async (blockText: string, payloadText: string) => {
    const fields =
      'Content-Type: application/http; msgtype=response\r\n' +
      `WARC-Block-Digest: SHA-256:${createHash('sha256').update(blockText).digest('base64')}\r\n` +
      `WARC-Payload-Digest: md5:${createHash('md5').update(payloadText).digest('hex')}\r\n`;
    return digestFaults(await onlyRecord(record(block, fields)));
  };
  t.deepEqual(await faults(block, 'ok'), []);
  t.deepEqual(await faults('other', 'ok'), ['WARC-Block-Digest']);
  t.deepEqual(await faults(block, 'other'), ['WARC-Payload-Digest']);
});
