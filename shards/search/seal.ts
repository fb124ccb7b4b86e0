// A checksum of the whole index, since SQLite has none of its own and would answer from damaged pages.
// It is there only between the end of one pass and the start of the next.
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';

// Some 30 ms of reading. A larger index is read only where its size or its time has changed.
const ALWAYS_READ_BYTES = 64 * 1024 * 1024;

export class Seal {
  readonly #path: string;
  #descriptor?: number;

  constructor(private readonly index: string) {
    this.#path = `${index}.crc32`;
  }

  get isBroken(): boolean {
    if (!existsSync(this.#path) || !existsSync(this.index)) return false;
    const [sum, stat] = readFileSync(this.#path, 'utf8').trim().split(' ');
    if (stat === this.#stat() && fstatSync(this.#open()).size > ALWAYS_READ_BYTES) return false;
    return sum !== this.#sum();
  }

  set(): void {
    writeFileSync(this.#path, `${this.#sum()} ${this.#stat()}\n`);
  }

  lift(): void {
    rmSync(this.#path, { force: true });
  }

  /** Only after the database: closing any descriptor of a file drops the process's locks on it. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #open(): number {
    this.#descriptor ??= openSync(this.index, 'r');
    return this.#descriptor;
  }

  #stat(): string {
    const { size, mtimeMs } = fstatSync(this.#open());
    return `${size}@${mtimeMs}`;
  }

  #sum(): string {
    const block = Buffer.allocUnsafe(1024 * 1024);
    let sum = 0;
    for (let at = 0, read = 1; read > 0; at += read) {
      read = readSync(this.#open(), block, 0, block.length, at);
      if (read > 0) sum = crc32(block.subarray(0, read), sum);
    }
    return `${sum}`;
  }
}
