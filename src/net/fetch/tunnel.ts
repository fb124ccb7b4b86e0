import type { Socket } from 'node:net';
import { briefly, FailureError, passing, proxyRefused } from './failures.js';
import { HeadParser } from './lenient-head.js';
import type { HttpProxy } from './proxy.js';
import { hostAndPort, type Target } from './target.js';

/** Asks the proxy at the other end of `socket` to join it to `target` (RFC 9110 §9.3.6). */
export async function openTunnel(socket: Socket, proxy: HttpProxy, target: Target): Promise<void> {
  const authority = hostAndPort(target);
  const credentials = proxy.authorization === undefined ? '' : `Proxy-Authorization: ${proxy.authorization}\r\n`;
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${credentials}\r\n`);

  const status = await readStatus(socket).catch((error: unknown) => {
    throw new FailureError(passing('CONNECT_FAILED', ['proxy-no-tunnel', proxy.source, briefly(error)]));
  });
  if (status >= 300) throw new FailureError(proxyRefused(proxy.source, status));
}

// In TLS the client speaks first, so nothing of the tunnel can follow the head and be lost here.
async function readStatus(socket: Socket): Promise<number> {
  const parser = new HeadParser();
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    const parsed = parser.push(chunk);
    if (parsed !== undefined) return parsed.head.status;
  }
  throw new Error('it closed the connection');
}
