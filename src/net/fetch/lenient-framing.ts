// Finds where a body ends (RFC 9112 §6.3), and removes its chunking, forgiving what browsers forgive.
import type { ResponseHead } from '../../ports/fetcher.js';
import { headerValues } from '../../web/http/headers.js';
import { isBodiless } from './connection.js';
import { InvalidHttp } from './lenient-head.js';

export interface Framing {
  /** Hands on the body's bytes in `chunk`, and gives true once the body is whole. Throws `InvalidHttp`. */
  push(chunk: Buffer, emit: (bytes: Buffer) => void): boolean;
  /** Whether the body is whole if the connection closes now. */
  readonly endsAtClose: boolean;
}

export function framingOf({ httpVersion, status, headers }: ResponseHead): Framing {
  if (isBodiless(status)) return new Counted(0);
  const items = (name: string): string[] =>
    headerValues(headers, name).flatMap((value) => value.split(',').map((item) => item.trim().toLowerCase()));
  // HTTP/1.0 has no chunking. A gateway that speaks it removes the chunks, and may leave the header.
  if (httpVersion !== '1.0' && items('transfer-encoding').includes('chunked')) return new Chunked();
  // A repeated length is harmless, and an unreadable one is ignored. Of two that differ, neither can be trusted.
  const lengths = new Set(items('content-length').flatMap((item) => (/^\d+$/.test(item) ? Number(item) : [])));
  if (lengths.size > 1) throw new InvalidHttp('its Content-Length headers disagree');
  const [length = Infinity] = lengths;
  return new Counted(length);
}

class Counted implements Framing {
  constructor(private remainingBytes: number) {}

  get endsAtClose(): boolean {
    return this.remainingBytes === Infinity;
  }

  push(chunk: Buffer, emit: (bytes: Buffer) => void): boolean {
    const bytes = chunk.subarray(0, Math.min(chunk.length, this.remainingBytes));
    this.remainingBytes -= bytes.length;
    if (bytes.length > 0) emit(bytes);
    return this.remainingBytes === 0;
  }
}

const LF = 0x0a;
/** A size line holds a number and perhaps an extension. A longer one fails the response. */
const MAX_SIZE_LINE_BYTES = 16 * 1024;
const SIZE_LINE = /^(?:0x)?([\da-f]+)\s*(?:;|$)/i;

class Chunked implements Framing {
  readonly endsAtClose = false;
  #sizeLine = '';
  #remainingBytes = 0;

  push(chunk: Buffer, emit: (bytes: Buffer) => void): boolean {
    for (let at = 0; at < chunk.length; ) {
      if (this.#remainingBytes > 0) {
        const bytes = chunk.subarray(at, Math.min(at + this.#remainingBytes, chunk.length));
        this.#remainingBytes -= bytes.length;
        at += bytes.length;
        emit(bytes);
        continue;
      }
      const end = chunk.indexOf(LF, at) + 1 || chunk.length;
      this.#sizeLine += chunk.toString('latin1', at, end);
      at = end;
      if (this.#sizeLine.length > MAX_SIZE_LINE_BYTES) throw new InvalidHttp('a chunk has no readable size');
      // The connection is not used again, so the trailers after the last chunk need not be read.
      if (chunk[end - 1] === LF && this.#takeSize() === 0) return true;
    }
    return false;
  }

  /** Gives `undefined` for the empty line that follows each chunk's data. */
  #takeSize(): number | undefined {
    const line = this.#sizeLine.trim();
    this.#sizeLine = '';
    if (line === '') return undefined;
    const digits = SIZE_LINE.exec(line)?.[1];
    if (digits === undefined) throw new InvalidHttp('a chunk has no readable size');
    this.#remainingBytes = Number.parseInt(digits, 16);
    return this.#remainingBytes;
  }
}
