// HTTP/1.1 through undici: the fast path, which nearly every response takes.
import type { buildConnector, Client, Dispatcher } from 'undici';
import { codeOf } from '../../base/errors.js';
import { headerValue } from '../../web/http/headers.js';
import {
  type Break,
  type Connection,
  HEAD_TOO_LARGE,
  IDLE_TIMEOUT_MS,
  isBodiless,
  MAX_HEAD_BYTES,
  type Receiver,
  type Transport,
  trimBlanks,
} from './connection.js';
import { type Outgoing, showHttp1 } from './outgoing.js';
import { undiciClient } from './undici-client.js';

// undici is handed an open socket and a Host header, so it never uses the origin that it is made with.
const UNUSED_ORIGIN = new URL('http://unused.invalid');
const SOCKET_GONE = new Error('the connection is closed');

/** Enough for a status line, or for the header of an HTTP/2 frame. */
const LEAD_BYTES = 96;
const STATUS_LINE = /HTTP\/(\d\.\d) (\d{3}) ?(?:([^\r]*)\r)?/;
const REDIRECT_LINE = /^HTTP\/1\.\d 3/;
const HTTP2_SETTINGS_OR_GOAWAY = [0x04, 0x07];

export class StrictConnection implements Connection, Dispatcher.DispatchHandler {
  readonly #client: Client;
  #handedOver = false;
  #receiver: Receiver | undefined;
  #resume: (() => void) | undefined;
  /** The response's first bytes. undici reports no HTTP version, and reads the reason phrase as UTF-8. */
  #lead = '';
  #status = 0;
  #headers: string[] = [];
  #bodyBytes = 0;

  constructor(readonly transport: Transport) {
    const UndiciClient = undiciClient();
    this.#client = new UndiciClient(UNUSED_ORIGIN, {
      connect: (_options, callback) => queueMicrotask(() => this.#handOver(callback)),
      maxHeaderSize: MAX_HEAD_BYTES,
      headersTimeout: 0, // The transfer's deadline covers both.
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_TIMEOUT_MS,
      keepAliveMaxTimeout: IDLE_TIMEOUT_MS,
    });
  }

  get reusable(): boolean {
    return !this.transport.socket.destroyed;
  }

  show(request: Outgoing): string {
    return showHttp1(request, 'keep-alive');
  }

  send({ method, path, headers, body }: Outgoing, receiver: Receiver): void {
    this.#receiver = receiver;
    this.#lead = '';
    this.#status = 0;
    this.#bodyBytes = 0;
    this.#client.dispatch({ method, path, headers: headers as string[], body }, this);
  }

  resume(): void {
    this.#resume?.();
  }

  destroy(): void {
    this.#takeReceiver();
    this.transport.socket.destroy(SOCKET_GONE);
  }

  // undici calls the next five methods. Its newer handler interface would parse every header into an object first.

  onConnect(): void {}

  onHeaders(status: number, rawHeaders: Buffer[], resume: () => void, reasonPhrase: string): boolean {
    if (status < 200) return true;
    this.#status = status;
    this.#resume = resume;
    this.#headers = rawHeaders.map((bytes) => trimBlanks(bytes.toString('latin1')));
    const [, httpVersion = '1.1', leadStatus, leadText] = STATUS_LINE.exec(this.#lead) ?? [];
    const isFinalLine = leadText !== undefined && Number(leadStatus) === status;
    const statusText = isFinalLine ? leadText : Buffer.from(reasonPhrase).toString('latin1');
    this.#receiver?.onHead({ httpVersion, status, statusText, headers: this.#headers });
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#bodyBytes += chunk.length;
    if (this.#receiver === undefined || this.#receiver.onData(chunk)) return true;
    // Paused on the last byte, undici would take the server's close for a break.
    return this.#bodyBytes === Number(headerValue(this.#headers, 'content-length'));
  }

  onComplete(): void {
    // undici lets a reset end a body of unstated length, though nothing then says that the body is whole.
    const { errored } = this.transport.socket;
    if (errored) this.onError(errored);
    else this.#takeReceiver()?.onEnd();
  }

  onError(error: Error): void {
    const receiver = this.#takeReceiver();
    const cause = this.#explain(error);
    this.destroy();
    if (isBodiless(this.#status)) receiver?.onEnd();
    else receiver?.onBreak(cause);
  }

  /** undici reconnects by itself after a close. Refusing that keeps every connection under the guard. */
  #handOver(callback: buildConnector.Callback): void {
    if (this.#handedOver) {
      callback(SOCKET_GONE, null);
      return;
    }
    this.#handedOver = true;
    callback(null, this.transport.socket);
    // undici pulls with `read`, which shows each chunk to this listener before the parser has it.
    this.transport.socket.on('data', (chunk: Buffer) => {
      if (this.#status === 0 && this.#lead.length < LEAD_BYTES) this.#lead += chunk.toString('latin1', 0, LEAD_BYTES);
    });
  }

  #explain(error: Error): Break {
    if (codeOf(error) === 'UND_ERR_HEADERS_OVERFLOW') return { kind: 'invalid', fault: HEAD_TOO_LARGE };
    if (this.#lead[0] === '\0' && HTTP2_SETTINGS_OR_GOAWAY.includes(this.#lead.charCodeAt(3))) {
      return { kind: 'speaksHttp2' };
    }
    const { errored, readableEnded } = this.transport.socket;
    const networkCode = /^E[A-Z]+$|^ERR_SSL_/.test(codeOf(errored) ?? '') ? codeOf(errored) : undefined;
    const silent = this.#lead === '';
    const isUnendedRedirect = this.#status === 0 && REDIRECT_LINE.test(this.#lead);
    if (!silent && (!readableEnded || isUnendedRedirect) && networkCode === undefined) return { kind: 'refused' };
    return { kind: 'closed', silent, cause: networkCode ?? 'end of stream' };
  }

  #takeReceiver(): Receiver | undefined {
    const receiver = this.#receiver;
    this.#receiver = undefined;
    this.#resume = undefined;
    return receiver;
  }
}
