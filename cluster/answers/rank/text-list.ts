import { Column } from './column.js';

const BLOCK_BYTES = 1024 * 1024;

/** A list of strings outside the JavaScript heap, where a million of them cost their bytes and no collection. */
export class TextList {
  length = 0;
  readonly #blocks: Buffer[] = [];
  /** Three numbers for each text: its block, its start and its end. */
  readonly #spans = new Column();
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
    this.#spans.set(at, this.#blocks.length - 1);
    this.#spans.set(at + 1, this.#used);
    this.#used += block.write(text, this.#used);
    this.#spans.set(at + 2, this.#used);
  }

  get(index: number): string {
    const span = (field: number): number => this.#spans.get(3 * index + field);
    return (this.#blocks[span(0)] as Buffer).toString('utf8', span(1), span(2));
  }
}
