// HTTP/2, for servers that speak nothing else. It uses node:http2 directly, because undici's HTTP/2 client joins
// repeated headers and re-encodes their bytes.
import http2 from 'node:http2';
import { type Connection, IDLE_TIMEOUT_MS, MAX_HEAD_BYTES, type Receiver, type Transport } from './connection.js';
import { briefly } from './failures.js';
import { type Outgoing, showHttp2 } from './outgoing.js';

/** Node's default of 128 is too few for a page that preloads each of its scripts. More fail the response. */
const MAX_HEADERS = 4096;

export class Http2Connection implements Connection {
  readonly #session: http2.ClientHttp2Session;
  #stream: http2.ClientHttp2Stream | undefined;
  #receiver: Receiver | undefined;

  constructor(readonly transport: Transport) {
    this.#session = http2.connect(transport.target.origin, {
      createConnection: () => transport.socket,
      maxHeaderListPairs: MAX_HEADERS,
      settings: { enablePush: false, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.#session.on('error', () => {}); // The open stream gets the error too.
    this.#session.on('timeout', () => this.destroy());
  }

  get reusable(): boolean {
    return !this.#session.closed && !this.#session.destroyed;
  }

  show(request: Outgoing): string {
    return showHttp2(request);
  }

  send(request: Outgoing, receiver: Receiver): void {
    this.#session.setTimeout(0);
    this.#session.ref();
    const stream = this.#session.request(fieldsOf(request), { endStream: !request.body });
    if (request.body) stream.end(request.body);
    this.#stream = stream;
    this.#receiver = receiver;
    let answered = false;

    stream.on('response', (fields: http2.IncomingHttpStatusHeader, _flags: number, raw: string[]) => {
      answered = true;
      const headers = raw.slice(2); // `:status` comes first, and is a response's only pseudo-header.
      this.#receiver?.onHead({ httpVersion: '2', status: Number(fields[':status']), statusText: '', headers });
    });
    stream.on('data', (chunk: Buffer) => {
      if (this.#receiver?.onData(chunk) === false) stream.pause();
    });
    stream.on('error', () => {}); // 'close' follows.
    stream.on('close', () => {
      const listener = this.#receiver;
      this.#receiver = undefined;
      if (answered && stream.rstCode === http2.constants.NGHTTP2_NO_ERROR && !stream.errored) {
        this.#rest();
        listener?.onEnd();
      } else {
        this.destroy();
        listener?.onBreak({ kind: 'closed', silent: !answered, cause: briefly(stream.errored ?? 'stream reset') });
      }
    });
  }

  resume(): void {
    this.#stream?.resume();
  }

  destroy(): void {
    this.#receiver = undefined;
    this.#session.destroy();
    this.transport.socket.destroy();
  }

  #rest(): void {
    if (!this.reusable) return;
    this.#session.setTimeout(IDLE_TIMEOUT_MS);
    this.#session.unref();
  }
}

function fieldsOf({ method, path, headers }: Outgoing): http2.OutgoingHttpHeaders {
  const fields = new Map([
    [':method', method],
    [':path', path],
    [':authority', headers[1] as string],
  ]);
  for (let i = 2; i < headers.length; i += 2) {
    const name = (headers[i] as string).toLowerCase();
    const earlier = fields.has(name) ? fields.get(name) + (name === 'cookie' ? '; ' : ', ') : '';
    fields.set(name, earlier + headers[i + 1]);
  }
  return Object.fromEntries(fields);
}
