// Cuts uncompressed WARC bytes, arriving in pieces of any size, into records. It holds one record at a time.
import type { RawHeaders } from '../ports/fetcher.js';
import { headerValue } from '../web/http/headers.js';
import { Malformed } from './damage.js';
import { splitFields } from './fields.js';

// Limits on what a damaged file can make us hold in memory. Past either, the record counts as damaged.
export const MAX_HEADER_BYTES = 1024 * 1024;
export const MAX_BLOCK_BYTES = 2 ** 30;

const MAGIC = 'WARC/';

/** `start` and `end` count uncompressed bytes, and leave out the line ends that follow the block. */
export type Split = Readonly<{ fields: RawHeaders; block: Buffer; start: number; end: number }>;

type Header = Readonly<{ fields: RawHeaders; headerBytes: number; recordBytes: number }>;

export class Splitter {
  /** Where the record being read starts. */
  position = 0;
  #pieces: Buffer[] = [];
  #heldBytes = 0;
  #header: Header | undefined;

  get isBetweenRecords(): boolean {
    return this.#heldBytes === 0;
  }

  *push(piece: Buffer): Iterable<Split> {
    this.#pieces.push(piece);
    this.#heldBytes += piece.length;
    for (;;) {
      this.#header ??= this.#readHeader();
      if (!this.#header || this.#heldBytes < this.#header.recordBytes) return;
      const { fields, headerBytes, recordBytes } = this.#header;
      const start = this.position;
      const block = this.#take(recordBytes).subarray(headerBytes);
      this.#header = undefined;
      yield { fields, block, start, end: this.position };
    }
  }

  end(): void {
    if (!this.isBetweenRecords) throw new Malformed('the last record is cut short');
  }

  #readHeader(): Header | undefined {
    this.#skipLineEnds();
    const bytes = this.#held().subarray(0, MAX_HEADER_BYTES);
    if (!MAGIC.startsWith(bytes.toString('latin1', 0, MAGIC.length))) throw new Malformed('no WARC record starts here');
    const { fields, end } = splitFields(bytes, 'utf8');
    if (end === undefined) {
      if (bytes.length === MAX_HEADER_BYTES) throw new Malformed("a record's header does not end");
      return undefined;
    }
    const length = headerValue(fields, 'content-length')?.trim() ?? '';
    if (!/^\d+$/.test(length)) throw new Malformed('a record has no valid Content-Length');
    if (Number(length) > MAX_BLOCK_BYTES)
      throw new Malformed(`a record claims ${length} bytes, and the limit is 1 GiB`);
    return { fields, headerBytes: end, recordBytes: end + Number(length) };
  }

  // The standard puts two CRLFs after a block, but tools have written more and fewer.
  #skipLineEnds(): void {
    const bytes = this.#held();
    let count = 0;
    while (bytes[count] === 0x0d || bytes[count] === 0x0a) count++;
    this.#take(count);
  }

  #held(): Buffer {
    if (this.#pieces.length !== 1) this.#pieces = [Buffer.concat(this.#pieces)];
    return this.#pieces[0] as Buffer;
  }

  #take(count: number): Buffer {
    const bytes = this.#held();
    this.#pieces = count < bytes.length ? [bytes.subarray(count)] : [];
    this.#heldBytes -= count;
    this.position += count;
    return bytes.subarray(0, count);
  }
}
