import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { framingOf } from '../../../../src/net/fetch/lenient-framing.js';
import { HeadParser } from '../../../../src/net/fetch/lenient-head.js';
import { worded } from '../../../../src/reasons/reason.js';
import { bytes, okResponse, startRawServer, wire } from '../../../support/raw-server.js';
import { startFetcher, until } from './harness.js';

/** `⏎` stands for CRLF. */
const OK = 'HTTP/1.1 200 OK⏎';
const LENGTH_AND_BODY = 'Content-Length: 2⏎⏎ok';
const CHUNKED = `${OK}Transfer-Encoding: chunked⏎⏎`;
const PRELOADS = 'Link: </n.js>; rel=modulepreload⏎'.repeat(1250);

type Case = { title: string; sent: string; text?: string; head?: object; endsAtClose?: boolean };
const LOADED: Case[] = [
  {
    title: 'a line that is no header',
    sent: `${OK}PHP Notice: oops⏎no colon⏎Set-Cookie: a=\x01⏎${LENGTH_AND_BODY}`,
    head: { headers: ['Set-Cookie', 'a=\x01', 'Content-Length', '2'] },
  },
  { title: 'a bad line after the length', sent: `${OK}Content-Length: 2⏎oops⏎⏎ok` },
  { title: 'bare LFs', sent: 'HTTP/1.1 200 OK\nContent-Length: 2\n\nok', head: { statusText: 'OK' } },
  {
    title: 'a space before the colon',
    sent: `${OK}Content-Length : 2⏎⏎ok`,
    head: { headers: ['Content-Length', '2'] },
  },
  {
    title: 'a folded header',
    sent: `${OK}A: 1⏎ 2⏎${LENGTH_AND_BODY}`,
    head: { headers: ['A', '1 2', 'Content-Length', '2'] },
  },
  {
    title: 'NUL and CR in a value',
    sent: `${OK}A: 1\x002\r3⏎${LENGTH_AND_BODY}`,
    head: { headers: ['A', '1 2 3', 'Content-Length', '2'] },
  },
  { title: 'no reason phrase', sent: `HTTP/1.1 200⏎${LENGTH_AND_BODY}`, head: { statusText: '' } },
  { title: 'a long reason phrase', sent: `HTTP/1.1 200 ${'a'.repeat(300)}⏎${LENGTH_AND_BODY}` },
  { title: 'a status above 599', sent: `HTTP/1.1 999 No⏎${LENGTH_AND_BODY}`, head: { status: 999 } },
  { title: 'a loose status line', sent: `http/1.1  200  OK⏎${LENGTH_AND_BODY}`, head: { httpVersion: '1.1' } },
  { title: 'stray bytes before the status line', sent: `⏎\xEF\xBB\xBF${OK}${LENGTH_AND_BODY}` },
  { title: 'an unasked 100', sent: `HTTP/1.1 100 Continue⏎⏎${OK}${LENGTH_AND_BODY}`, head: { status: 200 } },
  {
    title: 'early hints',
    sent: `HTTP/1.1 103 Early Hints⏎Link: </a>⏎⏎${OK}${LENGTH_AND_BODY}`,
    head: { status: 200, statusText: 'OK', headers: ['Content-Length', '2'] },
  },
  { title: 'an offer to upgrade', sent: `${OK}Upgrade: h2c⏎Connection: Upgrade⏎${LENGTH_AND_BODY}` },
  { title: 'the length twice', sent: `${OK}Content-Length: 2⏎${LENGTH_AND_BODY}` },
  { title: 'the length as a list', sent: `${OK}Content-Length: 2, 2⏎⏎ok` },
  { title: 'an unreadable length', sent: `${OK}Content-Length: -1⏎⏎ok`, endsAtClose: true },
  { title: 'more bytes than its length', sent: `${OK}${LENGTH_AND_BODY}<!-- cached -->` },
  { title: 'both a length and chunks', sent: `${OK}Content-Length: 9⏎Transfer-Encoding: chunked⏎⏎2⏎ok⏎0⏎⏎` },
  { title: 'chunked twice', sent: `${OK}Transfer-Encoding: chunked⏎Transfer-Encoding: chunked⏎⏎2⏎ok⏎0⏎⏎` },
  { title: 'chunking claimed by HTTP/1.0', sent: 'HTTP/1.0 200 OK⏎Transfer-Encoding: chunked⏎⏎ok', endsAtClose: true },
  { title: 'a padded chunk size', sent: `${CHUNKED}2  ⏎ok⏎0⏎⏎` },
  { title: 'a padded size on a later chunk', sent: `${CHUNKED}1⏎o⏎1  ⏎k⏎0⏎⏎` },
  { title: 'a padded size on the last chunk', sent: `${CHUNKED}2⏎ok⏎0  ⏎⏎` },
  { title: 'chunks with bare LFs', sent: `${CHUNKED}2\nok\n0\n\n` },
  { title: 'chunk extensions and trailers', sent: `${CHUNKED}2;a=b⏎ok⏎0⏎T: 1⏎⏎` },
  { title: 'a length on a 304', sent: 'HTTP/1.1 304 Not Modified⏎Content-Length: 900⏎⏎', text: '' },
  { title: 'chunking on a 204', sent: 'HTTP/1.1 204 No Content⏎Transfer-Encoding: chunked⏎⏎', text: '' },
  { title: '40 kB of headers', sent: `${OK}${PRELOADS}${LENGTH_AND_BODY}` },
];

for (const { title, sent, text = 'ok', head, endsAtClose } of LOADED) {
  test(`a response with ${title} loads`, async (t) => {
    const server = await startRawServer(t, (socket) => socket[endsAtClose ? 'end' : 'write'](wire(sent)));
    const { get } = await startFetcher(t);
    const result = await get(server.url);
    t.like(result, { text, wire: bytes(text), failure: undefined, response: { cut: undefined } });
    t.deepEqual(result.heads, [result.response!.head]);
    if (head) t.like(result.heads[0], head);
    t.is(result.requestHead, server.requests.at(-1)!);
  });
}

test('the lenient reader gives the same result when bytes arrive one by one', (t) => {
  for (const { title, sent, text = 'ok', head, endsAtClose = false } of LOADED) {
    const parser = new HeadParser();
    const pieces = [...wire(sent)].map((byte) => Buffer.of(byte));
    let at = 0;
    let parsed;
    while (parsed === undefined) parsed = parser.push(pieces[at++]!);
    const framing = framingOf(parsed.head);
    let body = '';
    const whole = [parsed.rest, ...pieces.slice(at)].some((piece) => framing.push(piece, (part) => (body += part)));
    t.deepEqual([body, whole], [text, !endsAtClose], title);
    if (head) t.like(parsed.head, head, title);
  }
});

test('a server that needed the lenient reader is asked only once from then on', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write('HTTP/1.1 200 OK\nContent-Length: 2\n\nok'));
  const { get } = await startFetcher(t);
  await get(server.url);
  t.is(server.requests.length, 2);
  const { text, requestHead } = await get(server.url, { secretHeaders: ['X-Key', 'hush'] });
  t.is(text, 'ok');
  t.deepEqual(server.requests.slice(2), [requestHead.replace(/\r\n$/, 'X-Key: hush\r\n\r\n')]);
});

test('a response refused at its first chunk is replaced whole by its repeat', async (t) => {
  const server = await startRawServer(t, (socket, { index }) =>
    socket.write(wire(`${OK}ETag: ${index}⏎Transfer-Encoding: chunked⏎⏎1 ⏎${index}⏎0⏎⏎`)),
  );
  const { heads, text } = await (await startFetcher(t)).get(server.url);
  t.deepEqual([heads.map(({ headers }) => headers[1]), text], [['1'], '1']);
});

test('a compressed body refused half way goes on from its repeat', async (t) => {
  const gzipped = gzipSync('a page in two halves');
  const [first, second] = [gzipped.subarray(0, 16), gzipped.subarray(16)];
  const start = wire(`${OK}Content-Encoding: gzip⏎Transfer-Encoding: chunked⏎⏎10⏎`);
  const server = await startRawServer(t, (socket) =>
    socket.write(bytes(start, first, wire(`⏎${second.length.toString(16)}  ⏎`), second, wire('⏎0⏎⏎'))),
  );
  t.like(await (await startFetcher(t)).get(server.url), { text: 'a page in two halves', wire: gzipped });
});

test('two different bodies are never spliced together', async (t) => {
  const server = await startRawServer(t, (socket, { index }) => socket.write(wire(`${CHUNKED}1⏎${index}⏎1  ⏎!⏎0⏎⏎`)));
  const { get } = await startFetcher(t);
  const failure = { code: 'BAD_RESPONSE', mayPass: true };
  t.like(await get(server.url), { text: '0', failure, response: { cut: 'disconnect' } });
  t.like(await get(server.url), { text: '2!', failure: undefined });
});

for (const { title, sent, status = 200 } of [
  { title: 'its length', sent: `${OK}Content-Length: 900⏎⏎part` },
  { title: 'its length, on a closing connection', sent: `${OK}Connection: close⏎Content-Length: 900⏎⏎part` },
  { title: 'its length, on a redirect', sent: 'HTTP/1.1 302 Found⏎Content-Length: 900⏎⏎part', status: 302 },
  { title: 'its length, after bare LFs', sent: 'HTTP/1.1 200 OK\nContent-Length: 900\n\npart' },
  { title: 'its last chunk', sent: `${CHUNKED}4⏎part⏎` },
  {
    title: 'its last chunk, on a closing connection',
    sent: `${OK}Connection: close⏎Transfer-Encoding: chunked⏎⏎9⏎part`,
  },
]) {
  test(`a body that ends before ${title} is kept as cut`, async (t) => {
    const server = await startRawServer(t, (socket) => socket.end(wire(sent)));
    const result = await (await startFetcher(t)).get(server.url);
    t.like(result, { text: 'part', failure: undefined, response: { cut: 'disconnect', head: { status } } });
    t.is(server.requests.length, sent.includes('⏎') ? 1 : 2);
  });
}

for (const headers of ['', 'Content-Length: 900⏎', 'Connection: close⏎Content-Length: 900⏎']) {
  test(`a body ended by a reset is kept as cut, after the headers [${headers}]`, async (t) => {
    const server = await startRawServer(t, (socket) => socket.write(wire(`${OK}${headers}⏎part`)));
    const { chunks, result } = (await startFetcher(t)).start(server.url);
    await until(() => chunks.length > 0);
    server.sockets[0]!.resetAndDestroy();
    t.like(await result, { text: 'part', failure: undefined, response: { cut: 'disconnect' } });
    t.is(server.requests.length, 1);
  });
}

for (const { title, sent, reason, mayPass = false } of [
  { title: 'another protocol', sent: 'SSH-2.0-OpenSSH⏎', reason: /status line/ },
  { title: 'a page with no head', sent: '<html>hello</html>', reason: /status line/ },
  { title: 'a status below 100', sent: `HTTP/1.1 099 Odd⏎${LENGTH_AND_BODY}`, reason: /status line/ },
  { title: 'two lengths', sent: `${OK}Content-Length: 3⏎${LENGTH_AND_BODY}`, reason: /disagree/ },
  { title: 'an unasked upgrade', sent: 'HTTP/1.1 101 Go⏎Connection: upgrade⏎Upgrade: x⏎⏎', reason: /protocol/ },
  { title: '400 kB of headers', sent: `${OK}${PRELOADS.repeat(10)}⏎`, reason: /headers are larger/ },
  { title: '400 kB of loose headers', sent: `${OK}oops⏎${PRELOADS.repeat(10)}⏎`, reason: /headers are larger/ },
  { title: 'half a head', sent: `${OK}Content-Ty`, reason: /closed the connection/, mayPass: true },
]) {
  test(`${title} is a bad response`, async (t) => {
    const server = await startRawServer(t, (socket) => socket.end(wire(sent)));
    const { failure, response, heads } = await (await startFetcher(t)).get(server.url);
    t.like(failure, { code: 'BAD_RESPONSE', mayPass });
    t.regex(worded(failure!.reason), reason);
    t.deepEqual([response, heads], [undefined, []]);
  });
}

test('a chunk with no readable size fails, and keeps what came before it', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(wire(`${CHUNKED}2⏎ok⏎<p>⏎`)));
  const result = await (await startFetcher(t)).get(server.url);
  t.like(result, { text: 'ok', failure: { code: 'BAD_RESPONSE' }, response: { cut: 'disconnect' } });
});

test('a status line that arrives in pieces is kept whole', async (t) => {
  const server = await startRawServer(t, async (socket: Socket) => {
    for (const byte of bytes('HTTP/1.0 404 Not Found\r\n\r\n')) await nextTurn(socket.write(Buffer.of(byte)));
    socket.end();
  });
  const { heads } = await (await startFetcher(t)).get(server.url);
  t.deepEqual(heads, [{ httpVersion: '1.0', status: 404, statusText: 'Not Found', headers: [] }]);
});

test('bytes left over from one response are not taken for the next', async (t) => {
  const server = await startRawServer(t, (socket, { path }) =>
    socket.write(bytes(okResponse(path), okResponse('left over'))),
  );
  const { get } = await startFetcher(t);
  for (const path of ['a', 'b', 'c']) t.is((await get(server.url + path)).text, `/${path}`);
});

test('a redirect that closes before its empty line is still a redirect', async (t) => {
  const server = await startRawServer(t, (socket) => socket.end(wire('HTTP/1.0 302 Found⏎Location: /a⏎')));
  const result = await (await startFetcher(t)).get(server.url);
  t.like(result, { failure: undefined, response: { head: { status: 302, headers: ['Location', '/a'] } } });
});
