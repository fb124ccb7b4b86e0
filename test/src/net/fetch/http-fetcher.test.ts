import { createServer } from 'node:net';
import test from 'ava';
import { worded } from '../../../../src/reasons/reason.js';
import { bytes, closed, listen, okResponse, startRawServer } from '../../../support/raw-server.js';
import { startFetcher, until } from './harness.js';

const NONE_OPEN = { dns: 0, connect: 0, tls: 0, wait: 0, receive: 0 };

test('a response keeps its status line and its headers, in order and byte for byte', async (t) => {
  const server = await startRawServer(t, (socket) =>
    socket.end(bytes('HTTP/1.0 200 Tr\xE8s bien\r\nX-b: 1\r\nx-A: caf\xC3\xA0 \r\nEmpty:\r\nX-b: 2\r\n\r\nok')),
  );
  const { get } = await startFetcher(t);
  const { response, heads, text, address, failure } = await get(`http://site.test:${server.port}/`);
  const headers = ['X-b', '1', 'x-A', 'caf\xC3\xA0', 'Empty', '', 'X-b', '2'];
  const head = { httpVersion: '1.0', status: 200, statusText: 'Tr\xE8s bien', headers };
  t.deepEqual(response, { head, body: [bytes('ok')], decodedBytes: 2 });
  t.deepEqual([heads, text, address, failure], [[head], 'ok', '127.0.0.1', undefined]);
  t.is(server.requests.length, 1);
});

test('requestHead is what was sent, with the path as it was spelled', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t);
  const path = '/a%2Fb/../100%?/topic/7/&z=1&a';
  const { requestHead } = await get(`http://site.test:${server.port}${path}`, {
    headers: ['User-Agent', 'shoal', 'Cookie', 'a=\xE9', 'Connection', 'close'],
  });
  t.is(requestHead, server.requests[0]!);
  t.true(requestHead.startsWith(`GET ${path} HTTP/1.1\r\nhost: site.test:${server.port}\r\n`));
  t.true(requestHead.endsWith('User-Agent: shoal\r\nCookie: a=\xE9\r\nAccept-Encoding: gzip, deflate, br\r\n\r\n'));
});

test('secret headers replace those of their name, and are not shown', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t);
  const { requestHead } = await get(server.url, {
    headers: ['Accept', '*/*', 'Cookie', 'public=1'],
    secretHeaders: ['cookie', 'hush=1', 'Host', 'hush.test', 'Accept-Encoding', 'hush'],
  });
  t.is(requestHead, 'GET / HTTP/1.1\r\nconnection: keep-alive\r\nAccept: */*\r\n\r\n');
  t.deepEqual(server.requests, [
    'GET / HTTP/1.1\r\nhost: hush.test\r\nconnection: keep-alive\r\nAccept: */*\r\ncookie: hush=1\r\nAccept-Encoding: hush\r\n\r\n',
  ]);
});

test('a request that HTTP does not allow is not sent, and its secret is not shown', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t);
  const results = await Promise.all([
    get(server.url, { secretHeaders: ['X-Key', 'hush\r\nX: y'] }),
    get(server.url, { secretHeaders: ['hush hush', '1'] }),
    get(server.url, { headers: ['X', '\u20AC'] }),
    get(`${server.url}a b`),
    get('ftp://site.test/'),
  ]);
  for (const { failure } of results) t.regex(worded(failure!.reason), /was not sent/);
  t.notRegex(JSON.stringify(results), /hush/);
  t.is(server.sockets.length, 0);
});

test('a connection is kept alive, and an origin gets as many as it has open requests', async (t) => {
  const server = await startRawServer(t, async (socket, { path }) => {
    await until(() => server.requests.length >= 3);
    socket.write(okResponse(path));
  });
  const { get } = await startFetcher(t);
  for (let round = 0; round < 3; round++) {
    const results = await Promise.all(['a', 'b', 'c'].map((path) => get(server.url + path)));
    t.is(results.map(({ text }) => text).join(), '/a,/b,/c');
    for (const { timings } of results) t.is(timings.connectMs > 0, round === 0);
  }
  t.is(server.sockets.length, 3);
});

test('past the limit, hosts that come round in turn keep the connections that they have', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t, { limits: { maxIdleConnections: 2 } });
  for (const host of 'abcabc') await get(`http://${host}.test:${server.port}/`);
  t.is(server.sockets.length, 4);
  await closed(server.sockets[2]!);
});

for (const hangUp of ['end', 'resetAndDestroy'] as const) {
  test(`a kept-alive connection that meets the request with ${hangUp} is replaced unnoticed`, async (t) => {
    const server = await startRawServer(t, (socket, { index }) =>
      index === 1 ? socket[hangUp]() : socket.write(okResponse('ok')),
    );
    const { get } = await startFetcher(t);
    await get(server.url);
    t.like(await get(server.url), { text: 'ok', failure: undefined });
    t.deepEqual([server.requests.length, server.sockets.length], [3, 2]);
  });
}

test('a request is repeated only once, and never after a new connection closes', async (t) => {
  const server = await startRawServer(t, (socket, { index }) =>
    index === 0 ? socket.write(okResponse('ok')) : socket.end(),
  );
  const { get } = await startFetcher(t);
  await get(server.url);
  t.like(await get(server.url), { failure: { code: 'BAD_RESPONSE', mayPass: true }, response: undefined });
  t.is(server.requests.length, 3);
});

test('a server that closes after each response without saying so is fetched every time', async (t) => {
  const server = await startRawServer(t, (socket) => socket.end(okResponse('ok')));
  const { get } = await startFetcher(t);
  for (let i = 0; i < 20; i++) t.like(await get(server.url), { text: 'ok', failure: undefined });
});

test('a refused connection names its cause', async (t) => {
  const { port } = await listen(t, createServer());
  const { get } = await startFetcher(t);
  const { failure } = await get(`http://127.0.0.2:${port}/`);
  t.like(failure, { code: 'CONNECT_FAILED', mayPass: true });
  t.regex(worded(failure!.reason), /127\.0\.0\.2:\d+: it refused/);
});

test('a private address is refused before any connection, however it is written', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t);
  for (const host of ['127.0.0.1', '0x7f.1', '[::ffff:127.0.0.1]', 'localhost', 'a.localhost', 'site.test']) {
    const { failure } = await get(`http://${host}:${server.port}/`, { allowPrivate: false });
    t.like(failure, { code: 'PRIVATE_ADDRESS', mayPass: false }, host);
    t.regex(worded(failure!.reason), /--allow-net/);
  }
  t.is(server.sockets.length, 0);
});

test('of the addresses of a name, only those in allowNet are tried', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const url = `http://site.test:${server.port}/`;
  const answer = () => ['127.0.0.1', '127.0.0.2'];
  const elsewhere = await startFetcher(t, { answer, allowNet: ['127.0.0.2'] });
  t.is((await elsewhere.get(url, { allowPrivate: false })).failure?.code, 'CONNECT_FAILED');
  t.is(server.sockets.length, 0);
  const allowed = await startFetcher(t, { answer, allowNet: ['127.0.0.0/31'] });
  t.is((await allowed.get(url, { allowPrivate: false })).text, 'ok');
});

test('a connection opened with allowPrivate is not lent to a request without it', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t);
  await get(server.url);
  t.is((await get(server.url, { allowPrivate: false })).failure?.code, 'PRIVATE_ADDRESS');
  t.is(server.requests.length, 1);
});

test('open requests are counted by phase, and closing aborts them all', async (t) => {
  const server = await startRawServer(t, (socket, { path }) => {
    if (path === '/started') socket.write('HTTP/1.1 200 OK\r\n\r\nsome');
  });
  const { fetcher, start } = await startFetcher(t, { answer: () => new Promise(() => {}) });
  const urls = ['http://silent.test/', `https://127.0.0.1:${server.port}/`, server.url, `${server.url}started`];
  const requests = urls.map((url) => start(url).open);
  await until(() => {
    const { tls, receive } = fetcher.openRequests();
    return tls === 1 && receive === 1 && server.requests.length === 2 && server.sockets.length === 3;
  });
  t.deepEqual(fetcher.openRequests(), { dns: 1, connect: 0, tls: 1, wait: 1, receive: 1 });

  await fetcher.close();
  for (const request of requests) t.is(await request.done, undefined);
  t.deepEqual(fetcher.openRequests(), NONE_OPEN);
  await Promise.all(server.sockets.map(closed));
  t.is(await start(server.url).open.done, undefined);
});

test('a request aborted at once opens no connection', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { start, get } = await startFetcher(t);
  const { open } = start(server.url);
  open.abort();
  t.is(await open.done, undefined);
  await get(server.url);
  t.is(server.sockets.length, 1);
});

test('the deadline covers the lookup', async (t) => {
  const { get, fetcher } = await startFetcher(t, { answer: () => new Promise(() => {}) });
  const { failure, timings } = await get('http://silent.test/', { timeoutMs: 20 });
  t.like(failure, { code: 'TIMEOUT', mayPass: true });
  t.regex(worded(failure!.reason), /looking up.*20ms.*--timeout/);
  t.true(timings.dnsMs > 0 && timings.connectMs === 0);
  t.deepEqual(fetcher.openRequests(), NONE_OPEN);
});

test('dead names do not hold up a live one', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  let giveUp = () => {};
  const verdict = new Promise<undefined>((resolve) => (giveUp = () => resolve(undefined)));
  const { get } = await startFetcher(t, { answer: (name) => (name === 'live.test' ? ['127.0.0.1'] : verdict) });
  let ended = 0;
  const dead = Array.from({ length: 50 }, (_, i) => get(`http://dead${i}.test/`).finally(() => ended++));
  t.is((await get(`http://live.test:${server.port}/`)).text, 'ok');
  t.is(ended, 0);
  giveUp();
  for (const { failure } of await Promise.all(dead)) t.is(failure?.code, 'DNS_FAILED');
});

test('a host is reached on whichever of its addresses works', async (t) => {
  const server = await startRawServer(t, (socket) => socket.write(okResponse('ok')));
  const { get } = await startFetcher(t, { answer: () => ['127.0.0.2', '::1', '127.0.0.1'] });
  t.like(await get(`http://site.test:${server.port}/`), { text: 'ok', address: '127.0.0.1' });
});
