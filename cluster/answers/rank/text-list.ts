import { Column } from './column.js';

const BLOCK_BYTES = 1024 * 1024;

/** A list of strings outside the JavaScript heap, where a million of them cost their bytes and no collection. */
export class TextList {
  length = 0;
  readonly #blocks: Buffer[] = [];
  /** Three numbers for each text: its block, its start and its end. */
  readonly #places = new Column();
  #used = 0;

  push(text: string): void {
    const bytes = Buffer.byteLength(text);
    let block = this.#blocks.at(-1);
    if (!block || this.#used + bytes > block.length) {
      block = Buffer.allocUnsafe(Math.max(BLOCK_BYTES, bytes));
      this.#blocks.push(block);
      this.#used = 0;
    }
    const at = 3 * this.length++;
    this.#places.set(at, this.#blocks.length - 1);
    this.#places.set(at + 1, this.#used);
    this.#used += block.write(text, this.#used);
    this.#places.set(at + 2, this.#used);
  }

  get(index: number): string {
    const place = (field: number): number => this.#places.get(3 * index + field);
    return (this.#blocks[place(0)] as Buffer).toString('utf8', place(1), place(2));
  }
}
