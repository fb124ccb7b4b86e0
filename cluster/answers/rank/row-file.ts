// Rows of links in a temporary file. It has no name once it is open, so even a kill leaves nothing behind.
import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// A block is written once it has this many numbers: 1 MiB, and at most one row more.
const BLOCK_NUMBERS = 256 * 1024;

export class RowFile {
  readonly #blockLengths: number[] = [];
  #pending: number[] = [];

  private constructor(private readonly file: FileHandle) {}

  static async create(): Promise<RowFile> {
    const path = join(tmpdir(), `shoal-rank-${randomUUID()}`);
    const file = await open(path, 'ax+', 0o600);
    await unlink(path);
    return new RowFile(file);
  }

  async append(source: number, targets: readonly number[]): Promise<void> {
    this.#pending.push(source, targets.length);
    for (const target of targets) this.#pending.push(target);
    if (this.#pending.length < BLOCK_NUMBERS) return;
    const block = Int32Array.from(this.#pending);
    this.#pending = [];
    this.#blockLengths.push(block.length);
    await this.file.appendFile(new Uint8Array(block.buffer));
  }

  /** Each block holds whole rows, and is valid until the next is asked for. */
  async *blocks(): AsyncIterable<Int32Array> {
    const buffer = new Int32Array(this.#blockLengths.reduce((most, length) => Math.max(most, length), 0));
    let position = 0;
    for (const length of this.#blockLengths) {
      const block = buffer.subarray(0, length);
      const { bytesRead } = await this.file.read(block, 0, block.byteLength, position);
      if (bytesRead !== block.byteLength) throw new Error('The temporary file of links was cut short.');
      position += bytesRead;
      yield block;
    }
    yield Int32Array.from(this.#pending);
  }

  async *rows(): AsyncIterable<readonly [source: number, targets: Int32Array]> {
    for await (const block of this.blocks()) yield* rowsIn(block);
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

/** A block holds whole rows, one after another: a source, how many targets it has, and those targets. */
export function* rowsIn(block: Int32Array): Iterable<readonly [source: number, targets: Int32Array]> {
  for (let at = 0; at < block.length; ) {
    const end = at + 2 + (block[at + 1] as number);
    yield [block[at] as number, block.subarray(at + 2, end)];
    at = end;
  }
}
