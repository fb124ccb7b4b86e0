// HTTP/1 for servers that undici's parser refuses. It carries one request and closes: where a server is loose about
// the end of a message, its leftovers must not be read as the next response.
import type { Break, Connection, Receiver, Transport } from './connection.js';
import { briefly } from './failures.js';
import { type Framing, framingOf } from './lenient-framing.js';
import { HeadParser, InvalidHttp } from './lenient-head.js';
import { type Outgoing, showHttp1 } from './outgoing.js';

export class LenientConnection implements Connection {
  readonly reusable = false;
  readonly #headParser = new HeadParser();
  #framing: Framing | undefined;
  #receiver: Receiver | undefined;

  constructor(readonly transport: Transport) {}

  show(request: Outgoing): string {
    return showHttp1(request, 'close');
  }

  send({ method, path, headers, body }: Outgoing, receiver: Receiver): void {
    this.#receiver = receiver;
    const { socket } = this.transport;
    socket.on('data', (chunk: Buffer) => this.#parse(() => this.#read(chunk)));
    socket.on('end', () => this.#parse(() => this.#readEnd()));
    socket.on('close', () => this.#closed(briefly(socket.errored ?? 'end of stream')));

    let head = `${method} ${path} HTTP/1.1\r\nhost: ${headers[1]}\r\nconnection: close\r\n`;
    for (let i = 2; i < headers.length; i += 2) head += `${headers[i]}: ${headers[i + 1]}\r\n`;
    socket.write(`${head}\r\n`, 'latin1');
    if (body) socket.write(body);
  }

  resume(): void {
    this.transport.socket.resume();
  }

  destroy(): void {
    this.#receiver = undefined;
    this.transport.socket.destroy();
  }

  #read(chunk: Buffer): void {
    let bodyBytes = chunk;
    if (this.#framing === undefined) {
      const parsed = this.#headParser.push(chunk);
      if (parsed === undefined) return;
      this.#framing = framingOf(parsed.head);
      this.#receiver?.onHead(parsed.head);
      bodyBytes = parsed.rest;
    }
    const whole = this.#framing.push(bodyBytes, (bytes) => {
      if (this.#receiver?.onData(bytes) === false) this.transport.socket.pause();
    });
    if (whole) this.#finish();
  }

  #readEnd(): void {
    const head = this.#framing === undefined ? this.#headParser.close() : undefined;
    if (head !== undefined) this.#receiver?.onHead(head);
    if (this.#framing?.endsAtClose) this.#finish();
    else this.#closed('end of stream');
  }

  #parse(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof InvalidHttp)) throw error;
      this.#finish({ kind: 'invalid', fault: error.message });
    }
  }

  #closed(cause: string): void {
    this.#finish({ kind: 'closed', silent: this.transport.socket.bytesRead === 0, cause });
  }

  #finish(broken?: Break): void {
    const receiver = this.#receiver;
    this.destroy();
    if (broken === undefined) receiver?.onEnd();
    else receiver?.onBreak(broken);
  }
}
