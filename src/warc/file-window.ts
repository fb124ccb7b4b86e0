import type { Files } from '../ports/files.js';
import { Malformed } from './damage.js';

const WINDOW_BYTES = 1024 * 1024;

/** The least that `from` gives, short of the end. */
const LOOK_AHEAD_BYTES = WINDOW_BYTES / 4;

/** Reads a file up to `end` in large steps, and holds one step in memory. */
export class FileWindow {
  #start = 0;
  #bytes: Buffer = Buffer.alloc(0);

  constructor(
    private readonly files: Pick<Files, 'read'>,
    private readonly name: string,
    readonly end: number,
  ) {}

  /** Some bytes from `offset` on; at least one. */
  async from(offset: number): Promise<Buffer> {
    const needed = Math.min(offset + LOOK_AHEAD_BYTES, this.end);
    if (offset < this.#start || needed > this.#start + this.#bytes.length) {
      const bytes = await this.files.read(this.name, offset, Math.max(0, Math.min(WINDOW_BYTES, this.end - offset)));
      // Set together, because a stream that reads ahead may still have a call open.
      this.#bytes = bytes;
      this.#start = offset;
    }
    const bytes = this.#bytes.subarray(offset - this.#start);
    if (bytes.length === 0) throw new Malformed('the file ends too soon');
    return bytes;
  }

  async *stream(offset: number): AsyncIterable<Buffer> {
    for (let at = offset; at < this.end; ) {
      const bytes = await this.from(at);
      at += bytes.length;
      yield bytes;
    }
  }
}
