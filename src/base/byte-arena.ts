// Holds bytes that wait for a commit, in blocks that are used again. A string or a Buffer that waits so long outlives two
// collections of V8's young generation, and is freed only by one of the old.
const BLOCK_BYTES = 1024 * 1024;
const MAX_SPARE_BLOCKS = 16;
const MAX_UTF8_BYTES_PER_UNIT = 3;

const spareBlocks: Buffer[] = [];

/** All that it gives is good until `release`. */
export class ByteArena {
  readonly #blocks: Buffer[] = [];
  #usedBytes = BLOCK_BYTES;

  /** The bytes are not cleared. */
  allocate(length: number): Buffer {
    if (length > BLOCK_BYTES) return Buffer.allocUnsafe(length);
    const block = this.#blockWithRoom(length);
    this.#usedBytes += length;
    return block.subarray(this.#usedBytes - length, this.#usedBytes);
  }

  /** A copy of the pieces, joined. */
  keep(pieces: readonly (string | Buffer)[]): Buffer {
    let mostBytes = 0;
    for (const piece of pieces) mostBytes += piece.length * (typeof piece === 'string' ? MAX_UTF8_BYTES_PER_UNIT : 1);
    if (mostBytes > BLOCK_BYTES) return Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
    const block = this.#blockWithRoom(mostBytes);
    const start = this.#usedBytes;
    for (const piece of pieces) {
      if (typeof piece === 'string') this.#usedBytes += block.write(piece, this.#usedBytes);
      else {
        block.set(piece, this.#usedBytes);
        this.#usedBytes += piece.length;
      }
    }
    return block.subarray(start, this.#usedBytes);
  }

  release(): void {
    spareBlocks.push(...this.#blocks.splice(0).slice(0, MAX_SPARE_BLOCKS - spareBlocks.length));
    this.#usedBytes = BLOCK_BYTES;
  }

  #blockWithRoom(bytes: number): Buffer {
    if (this.#usedBytes + bytes >= BLOCK_BYTES) {
      this.#blocks.push(spareBlocks.pop() ?? Buffer.allocUnsafeSlow(BLOCK_BYTES));
      this.#usedBytes = 0;
    }
    return this.#blocks.at(-1) as Buffer;
  }
}
