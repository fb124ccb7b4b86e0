// Standard output or standard error. A slow reader slows the writer, so a list of any length needs little memory,
// and a reader that has left, as `head` does, is no error.
import type { Writable } from 'node:stream';
import { codeOf, messageOf, ShoalError } from '../../src/base/errors.js';
import { cleanLines, fit, jsonLine } from '../../src/text/display.js';
import { type Colour, painted, type Style } from './style.js';

type Stream = Writable & { isTTY?: boolean; columns?: number; rows?: number };

const ERASE_LINE = '\r\x1b[K';

export class Output implements Style {
  readonly isTerminal: boolean;
  /** The cursor can be moved, so what was written can be replaced. */
  readonly canRedraw: boolean;
  hasWritten = false;
  readonly #stream: Stream;
  readonly #hasColour: boolean;
  #failure: Error | undefined;
  #written: Promise<void> = Promise.resolve();
  #showsLiveLine = false;

  constructor(stream: Stream, env: NodeJS.ProcessEnv) {
    this.#stream = stream;
    this.isTerminal = stream.isTTY === true;
    this.canRedraw = this.isTerminal && env.TERM !== 'dumb';
    this.#hasColour = this.canRedraw && !env.NO_COLOR;
    stream.on('error', (error) => {
      this.#failure ??= error;
    });
  }

  get width(): number {
    return this.isTerminal ? this.#stream.columns || 80 : Number.POSITIVE_INFINITY;
  }

  paint(colour: Colour | undefined, text: string): string {
    return this.#hasColour && colour !== undefined && text !== '' ? painted(colour, text) : text;
  }

  async write(data: string | Buffer): Promise<void> {
    if (!this.#send(data)) await this.flush();
  }

  lines(lines: readonly string[]): Promise<void> {
    return this.write(lines.map((line) => `${line}\n`).join(''));
  }

  json(value: unknown): Promise<void> {
    return this.write(jsonLine(value));
  }

  /** Stops reading `pieces` once nobody reads them. */
  async writeAll(pieces: AsyncIterable<string | Buffer>): Promise<void> {
    for await (const piece of pieces) {
      await this.write(piece);
      if (this.#failure !== undefined) return;
    }
  }

  /** A remark beside the result. It is short, and one that cannot be written is not worth failing for. */
  note(message: string): void {
    this.liveLine('');
    this.#send(`shoal: ${cleanLines(message)}\n`);
  }

  /** Replaces the line that the cursor is on; empty text removes it. A pipe gets nothing. */
  liveLine(text: string): void {
    if (!this.canRedraw || (text === '' && !this.#showsLiveLine)) return;
    this.#showsLiveLine = text !== '';
    // The last column stays free: some terminals wrap as soon as it is filled.
    this.#send(ERASE_LINE + fit(text, this.width - 1));
  }

  async flush(): Promise<void> {
    await this.#written;
    if (this.#failure === undefined || ['EPIPE', 'ECONNRESET'].includes(codeOf(this.#failure) ?? '')) return;
    throw new ShoalError('OUTPUT_FAILED', 'halted', `The output could not be written: ${messageOf(this.#failure)}.`);
  }

  /** False where the writer should wait. */
  #send(data: string | Buffer): boolean {
    if (this.#failure !== undefined) return false;
    this.hasWritten = true;
    let hasRoom = false;
    this.#written = new Promise((resolve) => {
      hasRoom = this.#stream.write(data, (error) => {
        this.#failure ??= error ?? undefined;
        resolve();
      });
    });
    return hasRoom;
  }
}
