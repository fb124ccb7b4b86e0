// Holds the large rows of one group as bytes, outside V8's heap. As strings they would outlive two collections of the
// young generation, and then cost a collection of the old one.
const BLOCK_BYTES = 1024 * 1024;
const MAX_SPARE_BLOCKS = 8;
const MAX_UTF8_BYTES_PER_UNIT = 3;

export class RowArena {
  readonly #blocks: Buffer[] = [];
  #usedBytes = BLOCK_BYTES;

  /** `spare` is shared by the arenas of one write buffer. */
  constructor(private readonly spare: Buffer[]) {}

  /** The bytes are good until `release`. */
  keep(pieces: readonly (string | Buffer)[]): Buffer {
    let mostBytes = 0;
    for (const piece of pieces) mostBytes += piece.length * (typeof piece === 'string' ? MAX_UTF8_BYTES_PER_UNIT : 1);
    if (mostBytes > BLOCK_BYTES) return Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
    if (this.#usedBytes + mostBytes > BLOCK_BYTES) {
      this.#blocks.push(this.spare.pop() ?? Buffer.allocUnsafeSlow(BLOCK_BYTES));
      this.#usedBytes = 0;
    }
    const block = this.#blocks.at(-1) as Buffer;
    const start = this.#usedBytes;
    for (const piece of pieces) {
      if (typeof piece === 'string') this.#usedBytes += block.write(piece, this.#usedBytes);
      else this.#usedBytes += piece.copy(block, this.#usedBytes);
    }
    return block.subarray(start, this.#usedBytes);
  }

  release(): void {
    this.spare.push(...this.#blocks.splice(0).slice(0, MAX_SPARE_BLOCKS - this.spare.length));
    this.#usedBytes = BLOCK_BYTES;
  }
}
