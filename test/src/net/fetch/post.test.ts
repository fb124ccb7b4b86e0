import http from 'node:http';
import http2 from 'node:http2';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { listen } from '../../../support/raw-server.js';
import { startFetcher } from './harness.js';

const body = Buffer.from('name=Zoë');
const echo = async (request, response) => response.end(`${request.method} ${await text(request)}`);

for (const [version, create] of [
  ['1.1', () => http.createServer(echo)],
  ['2', () => http2.createServer(echo)],
] as const) {
  test(`a request with a body is a POST, in HTTP/${version}`, async (t) => {
    const { port } = await listen(t, create());
    const { get } = await startFetcher(t);
    const { chunks, requestHead } = await get(`http://site.test:${port}/in`, { body });
    t.is(Buffer.concat(chunks).toString(), 'POST name=Zoë');
    t.true(requestHead.startsWith(`POST /in HTTP/${version}\r\n`));
    t.true(requestHead.endsWith('content-length: 9\r\n\r\n'));
  });
}

test('a POST reaches a server whose answers only the lenient reader takes', async (t) => {
  const server = http.createServer(async (request) => {
    request.socket.end(`HTTP/1.1 200 OK\nBad Name: 1\n\n${request.method} ${await text(request)}`);
  });
  const { port } = await listen(t, server);
  const { get } = await startFetcher(t);
  await get(`http://site.test:${port}/`);
  const { chunks } = await get(`http://site.test:${port}/`, { body });
  t.is(Buffer.concat(chunks).toString(), 'POST name=Zoë');
});

for (const [title, answer] of [
  ['hangs up', ''],
  ['answers nonsense', 'HTTP/1.1 200 OK\nBad Name: 1\n\n'],
]) {
  test(`a POST is sent once to a server that ${title}`, async (t) => {
    let posts = 0;
    const server = http.createServer((request, response) => {
      if (request.method === 'GET') return void response.end('ok');
      posts++;
      request.socket.end(answer);
    });
    const { port } = await listen(t, server);
    const { get } = await startFetcher(t);
    await get(`http://site.test:${port}/`);
    const { failure } = await get(`http://site.test:${port}/`, { body });
    t.truthy(failure);
    t.is(posts, 1);
  });
}
