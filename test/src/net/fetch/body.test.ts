import { setImmediate as nextTurn } from 'node:timers/promises';
import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import test, { type ExecutionContext } from 'ava';
import { worded } from '../../../../src/reasons/reason.js';
import { decodeWhole } from '../../../../src/web/http/content-coding.js';
import { seededRandom } from '../../../support/random.js';
import { bytes, closed, okResponse, startRawServer } from '../../../support/raw-server.js';
import { startFetcher, until } from './harness.js';

const random = seededRandom(1);
const page = (words: number) => bytes(Array.from({ length: words }, () => `<p>${random.below(1e9)}`).join(''));
const SMALL = page(20);
const LARGE = page(80_000);
const brotli = (body: Buffer) => brotliCompressSync(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
const plain = (body: Buffer) => body;

async function fetchCoded(t: ExecutionContext, coding: string, body: Buffer, request = {}) {
  const server = await startRawServer(t, (socket) => socket.write(okResponse(body, `Content-Encoding: ${coding}`)));
  return (await startFetcher(t)).get(server.url, request);
}

type Case = { title: string; coding: string; encode(body: Buffer): Buffer; shortStream?: boolean };
const CODINGS: Case[] = [
  { title: 'gzip', coding: 'gzip', encode: gzipSync },
  { title: 'gzip by its old name', coding: 'X-GZip', encode: gzipSync },
  { title: 'zlib deflate', coding: 'deflate', encode: deflateSync },
  { title: 'raw deflate', coding: 'deflate', encode: deflateRawSync },
  { title: 'brotli', coding: 'br', encode: brotli },
  { title: 'stacked codings', coding: 'deflate, br', encode: (body) => brotli(deflateSync(body)) },
  { title: 'gzip declared twice', coding: 'gzip, gzip', encode: (body) => gzipSync(gzipSync(body)) },
  { title: 'gzip declared twice and applied once', coding: 'gzip, gzip', encode: gzipSync },
  { title: 'an unknown coding', coding: 'UTF-8', encode: plain },
  { title: 'gzip beside an unknown coding', coding: 'gzip, none', encode: gzipSync },
  { title: 'a false gzip label', coding: 'gzip', encode: plain },
  { title: 'gzip labelled deflate', coding: 'deflate', encode: gzipSync },
  { title: 'gzip followed by text', coding: 'gzip', encode: (body) => bytes(gzipSync(body), '<!-- cached -->') },
  {
    title: 'gzip with a wrong checksum',
    coding: 'gzip',
    encode: (body) => bytes(gzipSync(body).subarray(0, -8), '12345678'),
  },
  {
    title: 'deflate with a wrong checksum',
    coding: 'deflate',
    encode: (body) => bytes(deflateSync(body).subarray(0, -4), '1234'),
  },
  {
    title: 'gzip in two members',
    coding: 'gzip',
    encode: (body) => bytes(gzipSync(body.subarray(0, 9)), gzipSync(body.subarray(9))),
  },
  {
    title: 'gzip without its trailer',
    coding: 'gzip',
    encode: (body) => gzipSync(body).subarray(0, -8),
    shortStream: true,
  },
];

for (const { title, coding, encode, shortStream } of CODINGS) {
  test(`a body in ${title} is decoded, and kept as it came`, async (t) => {
    for (const body of [SMALL, LARGE]) {
      const encoded = encode(body);
      const { chunks, wire, response, failure } = await fetchCoded(t, coding, encoded);
      t.is(failure, undefined);
      t.like(response, { decodedBytes: body.length, cut: undefined, shortStream });
      t.true(Buffer.concat(chunks).equals(body) && wire.equals(encoded));
      t.true(decodeWhole(response!.head.headers, wire, 10_000_000).equals(body));
    }
  });

  test(`a body in ${title} is decoded when it arrives byte by byte`, async (t) => {
    const encoded = encode(SMALL);
    const server = await startRawServer(t, async (socket) => {
      socket.write(`HTTP/1.1 200 OK\r\nContent-Encoding: ${coding}\r\n\r\n`);
      for (const byte of encoded) await nextTurn(socket.write(Buffer.of(byte)));
      socket.end();
    });
    const result = await (await startFetcher(t)).get(server.url);
    t.like(result, { text: SMALL.toString(), wire: encoded, failure: undefined, response: { shortStream } });
  });
}

test('only the declared coding is undone', async (t) => {
  const { chunks } = await fetchCoded(t, 'gzip', gzipSync(gzipSync(SMALL)));
  t.deepEqual(Buffer.concat(chunks), gzipSync(SMALL));
});

test('an empty body is no error in any coding', async (t) => {
  for (const coding of ['gzip', 'deflate', 'br']) {
    const response = { decodedBytes: 0, cut: undefined, shortStream: undefined };
    t.like(await fetchCoded(t, coding, bytes('')), { failure: undefined, response });
    t.is(decodeWhole(['Content-Encoding', coding], bytes(''), 10).length, 0);
  }
});

for (const { title, coding, encode } of CODINGS.slice(0, 6)) {
  test(`half a stream in ${title} gives the start of the body`, async (t) => {
    const encoded = encode(LARGE);
    const half = encoded.subarray(0, encoded.length >> 1);
    const { chunks, response, failure } = await fetchCoded(t, coding, half);
    const decoded = Buffer.concat(chunks);
    t.deepEqual([failure, response?.shortStream], [undefined, true]);
    t.true(decoded.length > LARGE.length / 4 && decoded.equals(LARGE.subarray(0, decoded.length)));
    t.true(decodeWhole(response!.head.headers, half, 10_000_000).equals(decoded));
  });
}

test('a corrupt stream is a bad response', async (t) => {
  const { failure, response } = await fetchCoded(t, 'gzip', bytes(gzipSync(SMALL).subarray(0, 10), '\xFF'.repeat(50)));
  t.like(failure, { code: 'BAD_RESPONSE', mayPass: false });
  t.regex(worded(failure!.reason), /Content-Encoding/);
  t.is(response?.head.status, 200);
});

const ZEROS = Buffer.alloc(1_000_000);
const manyMembers = (member: Buffer, count: number) => Buffer.concat(Array(count).fill(member));

for (const { title, coding, body } of [
  { title: 'a plain body', coding: 'identity', body: ZEROS },
  { title: 'a gigabyte in gzip', coding: 'gzip', body: manyMembers(gzipSync(ZEROS), 1000) },
  { title: 'a gigabyte in gzip twice', coding: 'gzip, gzip', body: gzipSync(manyMembers(gzipSync(ZEROS), 1000)) },
  { title: 'a brotli bomb', coding: 'br', body: brotli(Buffer.alloc(50_000_000)) },
]) {
  test(`${title} is cut at the cap`, async (t) => {
    const maxBytes = 100_000;
    const { chunks, wire, response, failure } = await fetchCoded(t, coding, body, { maxBytes });
    t.like(failure, { code: 'TOO_LARGE', mayPass: false });
    t.regex(worded(failure!.reason), /100000 bytes.*--max-size/);
    t.like(response, { cut: 'length', decodedBytes: maxBytes });
    t.true(Buffer.concat(chunks).length === maxBytes && wire.length <= maxBytes);
    t.true(decodeWhole(response!.head.headers, body, maxBytes).equals(ZEROS.subarray(0, maxBytes)));
  });
}

test('a body of exactly the cap is whole', async (t) => {
  for (const body of [SMALL, gzipSync(SMALL)]) {
    const result = await fetchCoded(t, 'gzip', body, { maxBytes: SMALL.length });
    t.like(result, { text: SMALL.toString(), failure: undefined, response: { cut: undefined } });
  }
});

test('a stream that decodes to nothing is capped, on the wire and between its layers', async (t) => {
  const nothing = manyMembers(gzipSync(''), 10_000);
  for (const [coding, body] of [
    ['gzip', nothing],
    ['gzip, gzip', gzipSync(nothing)],
  ] as const) {
    const result = await fetchCoded(t, coding, body, { maxBytes: 10_000 });
    t.like(result, { text: '', failure: { code: 'TOO_LARGE' }, response: { cut: 'length' } });
  }
});

function startEndlessServer(t: ExecutionContext, chunk: Buffer) {
  return startRawServer(t, (socket) => {
    socket.write('HTTP/1.1 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n');
    const timer = setInterval(() => socket.write(chunk), 2);
    socket.on('close', () => clearInterval(timer));
  });
}

test('an endless body ends at the deadline, with its response', async (t) => {
  const server = await startEndlessServer(t, bytes('la'));
  const { get } = await startFetcher(t);
  let result;
  // On a busy machine a short deadline passes before the body starts.
  for (let timeoutMs = 50; !result?.text; timeoutMs *= 2) result = await get(server.url, { timeoutMs });
  t.like(result, { failure: { code: 'TIMEOUT' }, response: { cut: 'time', head: { status: 200 } } });
  t.regex(worded(result.failure!.reason), /receiving the body/);
  t.true(result.timings.receiveMs > 0);
  await Promise.all(server.sockets.map(closed));
});

test('an endless body ends at the cap', async (t) => {
  const server = await startEndlessServer(t, Buffer.alloc(1000));
  const result = await (await startFetcher(t)).get(server.url, { maxBytes: 4500 });
  t.like(result, { wire: Buffer.alloc(4500), failure: { code: 'TOO_LARGE' }, response: { cut: 'length' } });
  await closed(server.sockets[0]!);
});

test('the sink can stop a download, and hears nothing after', async (t) => {
  for (const [coding, body] of [
    ['identity', LARGE],
    ['gzip', gzipSync(LARGE)],
  ] as const) {
    const { chunks, response, failure } = await fetchCoded(t, coding, body, { write: () => false });
    t.deepEqual([chunks.length, response?.cut, failure], [1, 'unspecified', undefined]);
  }
});

for (const method of ['head', 'write']) {
  test(`a sink that throws in ${method} fails only its exchange`, async (t) => {
    const thrower = () => {
      throw new Error('sink broke');
    };
    const { failure, response } = await fetchCoded(t, 'gzip', gzipSync(SMALL), { [method]: thrower });
    t.deepEqual([failure?.code, response?.head.status], ['BAD_RESPONSE', 200]);
    t.regex(worded(failure!.reason), /sink broke/);
  });
}

test('one-byte chunks are not kept one by one', async (t) => {
  const server = await startRawServer(t, (socket) =>
    socket.write(
      `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${'1\r\na\r\n1\r\nb\r\n'.repeat(5000)}0\r\n\r\n`,
    ),
  );
  const { wire, response } = await (await startFetcher(t)).get(server.url);
  t.is(wire.toString(), 'ab'.repeat(5000));
  t.true(response!.body.length < 500);
});

const NO_BUDGET = { budgetBytes: 0, allowanceBytes: 1000 };

for (const [title, response] of [
  ['with a length', okResponse(LARGE)],
  ['ended by the close', bytes('HTTP/1.0 200 OK\r\n\r\n', LARGE)],
  [
    'in chunks',
    bytes(
      `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${LARGE.length.toString(16)}\r\n`,
      LARGE,
      '\r\n0\r\n\r\n',
    ),
  ],
  ['in gzip', okResponse(gzipSync(LARGE), 'Content-Encoding: gzip')],
  ['read leniently', okResponse(LARGE, 'no header')],
] as const) {
  test(`over the byte budget, bodies ${title} wait their turn while small ones pass`, async (t) => {
    const server = await startRawServer(t, (socket, { path }) => {
      if (path === '/runner') socket.write(bytes('HTTP/1.1 200 OK\r\n\r\n', Buffer.alloc(2000)));
      else socket.end(path === '/small' ? okResponse(SMALL) : response);
    });
    const { start, get, fetcher } = await startFetcher(t, { limits: NO_BUDGET });
    const runner = start(`${server.url}runner`);
    await until(() => Buffer.concat(runner.chunks).length === 2000);
    const waiting = [1, 2, 3].map(() => start(server.url));
    await until(() => waiting.every(({ chunks }) => chunks.length > 0));

    for (let i = 0; i < 20; i++) t.is((await get(`${server.url}small`)).text, SMALL.toString());
    t.is(fetcher.openRequests().receive, 4);
    for (const { chunks } of waiting) t.true(Buffer.concat(chunks).length < LARGE.length / 4);

    runner.open.abort();
    for (const { result } of waiting) {
      const { chunks, response, failure } = await result;
      t.deepEqual([Buffer.concat(chunks).equals(LARGE), response?.cut, failure], [true, undefined, undefined]);
    }
  });
}

test('a body that goes over the budget with its last byte is whole', async (t) => {
  const server = await startRawServer(t, (socket, { path }) =>
    path === '/runner' ? socket.write(okResponse(LARGE).subarray(0, 3000)) : socket.end(okResponse(Buffer.alloc(1001))),
  );
  const { start, get } = await startFetcher(t, { limits: NO_BUDGET });
  const runner = start(`${server.url}runner`);
  await until(() => Buffer.concat(runner.chunks).length > 1000);
  t.like(await get(server.url), { failure: undefined, response: { cut: undefined, decodedBytes: 1001 } });
});

for (const [title, response] of [
  ['a body', okResponse(LARGE)],
  ['a body that unpacks to much', okResponse(gzipSync(Buffer.alloc(1_000_000)), 'Content-Encoding: gzip')],
] as const) {
  // Serial, since the work of the other tests would count against the deadline.
  test.serial(`${title} waits while another has yet to be stored, and its deadline waits with it`, async (t) => {
    const server = await startRawServer(t, (socket, { path }) => {
      if (path !== '/silent') socket.end(path === '/held' ? okResponse(LARGE) : response);
    });
    const { start, get, fetcher } = await startFetcher(t, { limits: NO_BUDGET });
    let letGo = (): void => {};
    await get(`${server.url}held`, { heldUntil: new Promise((resolve) => (letGo = resolve)) });
    const waiting = start(server.url, { timeoutMs: 2000 });
    t.is((await get(`${server.url}silent`, { timeoutMs: 2100 })).failure?.code, 'TIMEOUT');
    t.is(fetcher.openRequests().receive, 1);
    letGo();
    t.like(await waiting.result, { failure: undefined, response: { cut: undefined } });
  });
}
