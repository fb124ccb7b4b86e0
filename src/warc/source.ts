// Bytes that can be read at any offset: a file, or an entry of a zip file.
import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createInflateRaw } from 'node:zlib';
import { ignoring } from '../base/errors.js';
import { DiskFiles } from './disk-files.js';
import { FileWindow } from './file-window.js';

// Readers look ahead by a few megabytes, and then come back. To go back further, inflating starts over.
const KEPT_BYTES = 16 * 1024 * 1024;
const PIECE_BYTES = 256 * 1024;

/** Gives fewer than `length` bytes only at the end. */
type Read = (offset: number, length: number) => Promise<Buffer>;

/** `name` is for messages. What `open` gives may hold memory for as long as it is kept. */
export type Source = Readonly<{ name: string; size: number; open(): Read }>;

export async function fileSource(path: string): Promise<Source> {
  const files = new DiskFiles(dirname(path));
  const { size } = await stat(path);
  return { name: path, size, open: () => (offset, length) => files.read(basename(path), offset, length) };
}

export function partOf(whole: Source, name: string, start: number, size: number): Source {
  const open = (): Read => {
    const read = whole.open();
    return (offset, length) => read(start + offset, Math.max(0, Math.min(length, size - offset)));
  };
  return { name, size, open };
}

export function windowOn({ name, size, open }: Source): FileWindow {
  const read = open();
  return new FileWindow({ read: (_, offset, length) => read(offset, length) }, name, size);
}

/** It ends early where the deflated bytes are damaged. */
export function inflated(deflated: Source, size: number): Source {
  const open = (): Read => {
    const inflation = new Inflation(deflated);
    let last: Promise<unknown> = Promise.resolve();
    return (offset, length) => {
      const bytes = last.then(() => inflation.read(offset, length));
      last = bytes.catch(() => {});
      return bytes;
    };
  };
  return { name: deflated.name, size, open };
}

/** Takes one call at a time. */
class Inflation {
  #pieces: AsyncIterator<Buffer> | undefined;
  #kept: Buffer[] = [];
  /** Where the kept pieces lie in the inflated bytes. */
  #start = 0;
  #end = 0;

  constructor(private readonly deflated: Source) {}

  async read(offset: number, length: number): Promise<Buffer> {
    if (offset < this.#start) {
      await this.#pieces?.return?.();
      [this.#pieces, this.#kept, this.#start, this.#end] = [undefined, [], 0, 0];
    }
    this.#pieces ??= this.#inflate();
    while (this.#end < offset + length) {
      const next = await this.#pieces.next().catch(ignoring('Z_DATA_ERROR', 'Z_BUF_ERROR'));
      if (!next || next.done) break;
      this.#kept.push(next.value);
      this.#end += next.value.length;
      while (this.#start < Math.min(offset, this.#end) - KEPT_BYTES)
        this.#start += (this.#kept.shift() as Buffer).length;
    }
    let at = this.#start;
    return Buffer.concat(
      this.#kept.map((piece) => {
        const from = offset - at;
        at += piece.length;
        return piece.subarray(Math.max(0, from), Math.max(0, from + length));
      }),
    );
  }

  #inflate(): AsyncIterator<Buffer> {
    const input = Readable.from(windowOn(this.deflated).stream(0), { highWaterMark: 1 });
    // An error in either stream reaches the reader through the inflater.
    return pipeline(input, createInflateRaw({ chunkSize: PIECE_BYTES }), () => {})[Symbol.asyncIterator]();
  }
}
