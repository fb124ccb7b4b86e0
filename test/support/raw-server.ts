// Loopback servers that send exactly the bytes that a test gives them, valid HTTP or not.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { ExecutionContext } from 'ava';

/** Starts any kind of server on a free port, and closes it and its sockets when the test ends. */
export async function listen(t: ExecutionContext, server: Server) {
  /** Every socket accepted so far. */
  const sockets: Socket[] = [];
  server.on('connection', (socket: Socket) => {
    sockets.push(socket);
    socket.on('error', () => {}); // Clients hang up on purpose.
  });
  server.listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: (server.address() as AddressInfo).port, sockets };
}

/** `index` counts the server's requests from 0, over all its connections. */
type RawRequest = { head: string; path: string; index: number };

/** Calls `respond` for each request head. `requests` has the heads as they arrived, a character for each byte. */
export async function startRawServer(t: ExecutionContext, respond: (socket: Socket, request: RawRequest) => unknown) {
  const requests: string[] = [];
  const server = createServer({ noDelay: true }, (socket) => {
    let head = '';
    socket.on('data', (chunk) => {
      head += chunk.toString('latin1');
      if (!head.endsWith('\r\n\r\n')) return;
      const request = { head, path: head.split(' ')[1] ?? '', index: requests.push(head) - 1 };
      head = '';
      respond(socket, request);
    });
  });
  const { port, sockets } = await listen(t, server);
  return { port, url: `http://127.0.0.1:${port}/`, requests, sockets };
}

/** Joins buffers and strings, in which each character stands for one byte. */
export function bytes(...parts: (string | Buffer)[]): Buffer {
  return Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));
}

/** `⏎` stands for CRLF. */
export const wire = (text: string) => bytes(text.replaceAll('⏎', '\r\n'));

/** A well-formed 200 response. */
export function okResponse(body: string | Buffer, ...headerLines: string[]): Buffer {
  return bytes(['HTTP/1.1 200 OK', ...headerLines, `Content-Length: ${body.length}`, '', ''].join('\r\n'), body);
}

export async function closed(socket: Socket): Promise<void> {
  if (!socket.closed) await new Promise((resolve) => socket.once('close', resolve));
}
