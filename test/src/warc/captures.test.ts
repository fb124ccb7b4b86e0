import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { zipSync } from 'fflate';
import { capturesIn } from '../../../src/warc/captures.js';
import { digestOf } from '../../../src/warc/digest.js';
import { warcsAt } from '../../../src/warc/given-files.js';
import { parseResponse } from '../../../src/warc/http-message.js';
import { LenientSplitter } from '../../../src/warc/lenient-splitter.js';
import { inflated } from '../../../src/warc/source.js';
import { decodeWhole } from '../../../src/web/http/content-coding.js';
import { headerValue } from '../../../src/web/http/headers.js';
import { scratchDir } from '../../support/scratch.js';

const HTML = 'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n';
const BODY = '<title>The quay</title><p>Boats come in at six.</p>';

const joined = (...parts: (string | Uint8Array)[]): Buffer => Buffer.concat(parts.map((part) => Buffer.from(part)));
const noise = (bytes: number): Buffer => createHash('shake256', { outputLength: bytes }).digest();

function record(name: string, block = joined(HTML, '\r\n', BODY), { off = 0, type = 'response', digest = true } = {}) {
  const fields = [
    `WARC-Type: ${type}`,
    `WARC-Target-URI: <http://a.test/${name}>`,
    'WARC-Date: 2020-01-01T00:00:00Z',
    ...(digest ? [`WARC-Block-Digest: ${digestOf(block)}`] : []),
    ...(type === 'resource' ? ['Content-Type: text/html'] : []),
    `Content-Length: ${block.length + off}`,
  ];
  return joined(`WARC/1.0\r\n${fields.join('\r\n')}\r\n\r\n`, block, '\r\n\r\n');
}

async function read(t: ExecutionContext, bytes: Uint8Array) {
  const path = join(scratchDir(t), 'in');
  writeFileSync(path, bytes);
  const faults: string[] = [];
  const listener = { skipped: (why) => faults.push(why), damaged: (_, fault) => faults.push(fault) };
  const pages = [];
  for await (const { url, response } of capturesIn(await warcsAt(path), listener)) {
    const { head, body } = parseResponse(response);
    pages.push({ name: new URL(url).pathname.slice(1), head, body: decodeWhole(head.headers, body, 1e8) });
  }
  return { pages, faults, names: pages.map(({ name }) => name).join('') };
}

const byRecord = (records: Buffer[]) => joined(...records.map((one) => gzipSync(one)));
const PACKINGS = {
  plain: (records: Buffer[]) => joined(...records),
  'gzipped by record': byRecord,
  'gzipped whole': (records: Buffer[]) => gzipSync(joined(...records)),
  'gzipped in even blocks': (records: Buffer[]) => {
    const bytes = joined(...records);
    return byRecord(
      Array.from({ length: Math.ceil(bytes.length / 97) }, (_, i) => bytes.subarray(97 * i, 97 * i + 97)),
    );
  },
};

for (const [packing, pack] of Object.entries(PACKINGS)) {
  test(`a wrong Content-Length costs a warning and no page, ${packing}`, async (t) => {
    for (const off of [-40, -6, -1, 1, 4, 6, 300, 1e6, Number.NaN]) {
      for (const digest of off === 1 || off === 4 ? [true] : [true, false]) {
        const bad = (name: string) => record(name, undefined, { off, digest });
        const { pages, names, faults } = await read(t, pack([record('a'), bad('b'), record('c'), bad('d')]));
        t.is(names, 'abcd', `${off} ${digest}`);
        t.true(pages.every(({ body }) => `${body}` === BODY));
        t.is(faults.length, 2);
      }
    }
  });

  test(`a torn record, a huge one and stray bytes cost only themselves, ${packing}`, async (t) => {
    const [torn, huge] = [record('x').subarray(0, -20), record('y', undefined, { off: 2 ** 31 })];
    const { names, faults } = await read(
      t,
      pack([record('a'), torn, record('b'), noise(500), record('c'), huge, record('d')]),
    );
    t.is(names, 'abcd');
    t.is(faults.length, 3);
  });
}

test('a page that quotes a record stays one page', async (t) => {
  const { names, faults } = await read(t, joined(record('a', joined(HTML, '\r\n', record('x'))), record('b')));
  t.deepEqual([names, faults], ['ab', []]);
});

test('damaged bytes split alike at every cut', (t) => {
  const bytes = joined(
    record('a', undefined, { off: -6 }),
    record('b'),
    'junk',
    record('c', undefined, { off: 9 }),
    record('d'),
  );
  const split = (...pieces: Buffer[]) => {
    const splitter = new LenientSplitter();
    const found = [...pieces.flatMap((piece) => [...splitter.push(piece)]), ...splitter.end()];
    return found.map((one) => ('fault' in one ? `${one.at} ${one.fault}` : `${one.block}`));
  };
  const whole = split(bytes);
  t.is(whole.length, 7);
  for (let cut = 1; cut < bytes.length; cut++) t.deepEqual(split(bytes.subarray(0, cut), bytes.subarray(cut)), whole);
});

test('a gzip member that is damaged anywhere costs only its record', async (t) => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => gzipSync(record(name)));
  // Bytes 4 to 9 are a time and remarks, which nothing checks.
  for (let at = 0; at < b.length; at += at === 3 ? 7 : 3) {
    const flipped = Buffer.from(b);
    flipped[at] ^= 0xff;
    for (const damaged of [flipped, b.subarray(0, at + 1 < b.length ? at + 1 : at)]) {
      const { names, faults } = await read(t, joined(a, damaged, c));
      t.is(names, 'ac', `at ${at}`);
      t.regex(faults[0], new RegExp(`^at offset ${a.length}:`));
    }
  }
});

const chunked = (body: Buffer) => joined(`${body.length.toString(16)}\r\n`, body, '\r\n0\r\n\r\n');
const CHUNKED = 'Transfer-Encoding: chunked\r\n';
const coded = (coding: string) => `${HTML}Content-Encoding: ${coding}\r\n`;

for (const [title, head, stored, coding, expected = BODY] of [
  ...['gzip', 'br', 'deflate', 'zstd'].flatMap((name) => [
    [`${name} that is undone`, coded(name), BODY],
    [
      `${name} that is undone, on bytes`,
      coded(name),
      joined('GIF89a\0', noise(900)),
      undefined,
      joined('GIF89a\0', noise(900)),
    ],
  ]),
  ['a text that starts as empty Brotli does', coded('br'), ';(()=>{})()', undefined, ';(()=>{})()'],
  ['true Brotli', coded('br'), brotliCompressSync(BODY), 'br'],
  ['true Brotli that is long', coded('br'), brotliCompressSync(noise(70_000)), 'br', noise(70_000)],
  ['true deflate', coded('deflate'), deflateSync(BODY), 'deflate'],
  ['bare deflate', coded('deflate'), deflateRawSync(BODY), 'deflate'],
  ['gzip that is not named', HTML, gzipSync(BODY), 'gzip'],
  ['a gzip file', 'HTTP/1.1 200 OK\r\nContent-Type: application/gzip\r\n', gzipSync(BODY), undefined, gzipSync(BODY)],
  ['chunks that are undone', HTML + CHUNKED, BODY],
  ['chunks that are undone, on digits', HTML + CHUNKED, '2024\r\n2025\r\n', undefined, '2024\r\n2025\r\n'],
  ['chunks that are not named', HTML, chunked(gzipSync(BODY)), 'gzip'],
  ['chunks that end early', HTML + CHUNKED, '2\r\nab\r\n9\r\ncd', undefined, 'abcd'],
  ['a wrong length', `${HTML}Content-Length: 5\r\n`, BODY],
  ['HTTP/2', 'HTTP/2 200\r\n', BODY],
  ['HTTP/3', 'HTTP/3 200\r\n', BODY],
  ['an early hint', `HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${HTML}`, BODY],
] as [string, string, string | Buffer, string?, (string | Buffer)?][]) {
  test(`a response with ${title} is stored with headers that fit`, async (t) => {
    const [page] = (await read(t, record('a', joined(head, '\r\n', stored)))).pages;
    t.deepEqual(page.body, joined(expected));
    t.is(headerValue(page.head.headers, 'content-encoding'), coding);
    t.like(page.head, { httpVersion: '1.1', status: 200 });
  });
}

test('a resource record is a page', async (t) => {
  const { pages } = await read(t, record('a', joined(BODY), { type: 'resource' }));
  t.like(pages, [{ head: { status: 200, headers: ['Content-Type', 'text/html'] }, body: joined(BODY) }]);
});

test('a WACZ gives its stored, deflated and nested files', async (t) => {
  const wacz = zipSync({
    'datapackage.json': joined('{}'),
    'archive/a.warc.gz': [byRecord([record('a'), record('b', joined(HTML, '\r\n', noise(3e6)))]), { level: 1 }],
    'archive/c.warc': [record('c'), { level: 0 }],
    '__MACOSX/archive/._c.warc': noise(50),
    'd.wacz': zipSync({ 'archive/d.warc': record('d') }),
  });
  const { names, faults } = await read(t, wacz);
  t.deepEqual([names, faults], ['abcd', []]);
  await t.throwsAsync(read(t, wacz.subarray(0, -100)), { code: 'NOT_WARC', message: /cut short/ });
  await t.throwsAsync(read(t, zipSync({ 'a.txt': joined('a') })), { message: /no \.warc/ });
});

test('a deflated entry can be read again from before what is kept of it', async (t) => {
  const bytes = Buffer.alloc(20e6, 'the quay, ');
  const packed = deflateRawSync(bytes, { level: 1 });
  const source = { name: 'a', size: packed.length, open: () => async (at, length) => packed.subarray(at, at + length) };
  const readAt = inflated(source, bytes.length).open();
  for (const at of [19_999_995, 18_000_003, 7]) t.deepEqual(await readAt(at, 9), bytes.subarray(at, at + 9));
});
