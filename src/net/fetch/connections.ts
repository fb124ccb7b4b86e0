// Hands out connections: a kept-alive one if there is one, or else a new one in the origin's dialect.
import { BoundedCache } from '../../base/bounded-cache.js';
import type { Connection, Transport } from './connection.js';
import type { Dial, Dialer } from './dialer.js';
import { IdlePool } from './idle-pool.js';
import { StrictConnection } from './strict-connection.js';

/**
 * Every origin starts as `strict`. With `http2Offered` the TLS handshake decides between HTTP/2 and HTTP/1.1;
 * `http2` is for a server that sends HTTP/2 frames without being asked.
 */
export type Dialect = 'strict' | 'lenient' | 'http2Offered' | 'http2';

/** Few origins need another dialect. A forgotten one costs one repeated request. */
const MAX_REMEMBERED_DIALECTS = 10_000;

export class Connections {
  readonly idle: IdlePool;
  readonly dialects = new BoundedCache<string, Dialect>(MAX_REMEMBERED_DIALECTS);

  constructor(
    private readonly dialer: Dialer,
    maxIdle: number,
  ) {
    this.idle = new IdlePool(maxIdle);
  }

  async open(dial: Omit<Dial, 'offerHttp2'>, dialect: Dialect): Promise<Connection> {
    const transport = await this.dialer.open({
      ...dial,
      offerHttp2: dialect === 'http2' || dialect === 'http2Offered',
    });
    const ConnectionClass = await classFor(transport, dialect);
    dial.signal.throwIfAborted();
    if (transport.socket.destroyed) throw transport.socket.errored ?? new Error('closed at once');
    const connection = new ConnectionClass(transport);
    transport.socket.once('close', () => this.idle.remove(connection));
    return connection;
  }

  close(): void {
    this.idle.shrinkTo(0);
    this.dialer.close();
  }
}

async function classFor({ socket }: Transport, dialect: Dialect): Promise<new (transport: Transport) => Connection> {
  const agreed = 'alpnProtocol' in socket && socket.alpnProtocol;
  if (agreed ? agreed === 'h2' : dialect === 'http2') return (await import('./http2-connection.js')).Http2Connection;
  if (dialect === 'lenient') return (await import('./lenient-connection.js')).LenientConnection;
  return StrictConnection;
}
