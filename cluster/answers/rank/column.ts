/** A list of 32-bit integers that grows as it is written, outside the JavaScript heap. What was never set is 0. */
export class Column {
  // In blocks, so that growing never holds two copies.
  readonly #blocks: Int32Array[] = [];

  get(index: number): number {
    return this.#blocks[index >>> 16]?.[index & 0xffff] ?? 0;
  }

  set(index: number, value: number): void {
    while (this.#blocks.length <= index >>> 16) this.#blocks.push(new Int32Array(0x10000));
    (this.#blocks[index >>> 16] as Int32Array)[index & 0xffff] = value;
  }
}
