import { isAscii, isUtf8 } from 'node:buffer';
import { decodeFor } from './charset.js';

const decodeUtf8 = decodeFor('utf-8');
const decodeWindows1252 = decodeFor('windows-1252');

/**
 * The charset of a text that names none. Other encodings almost never form valid UTF-8 by chance, so it is UTF-8 until
 * a byte says otherwise, and then windows-1252, the default of Western browsers.
 */
export class CharsetGuess {
  #seen: 'ascii' | 'utf-8' | 'other' = 'ascii';
  /** The start of a character that the next chunk completes. */
  #partial: Buffer = Buffer.alloc(0);

  constructor(private readonly charsetIfAscii: string) {}

  /** For bytes that `write` has seen. */
  readonly decode: Decode = (bytes, start, end) =>
    this.#seen === 'other' ? decodeWindows1252(bytes, start, end) : decodeUtf8(bytes, start, end);

  get charset(): string {
    return this.#seen === 'ascii' ? this.charsetIfAscii : this.#seen === 'utf-8' ? 'utf-8' : 'windows-1252';
  }

  write(chunk: Buffer): void {
    if (this.#seen === 'other') return;
    const bytes = this.#partial.length === 0 ? chunk : Buffer.concat([this.#partial, chunk]);
    const whole = bytes.subarray(0, wholeLength(bytes));
    this.#partial = bytes.subarray(whole.length);
    if (!isAscii(whole)) this.#seen = isUtf8(whole) ? 'utf-8' : 'other';
  }
}

/** The length of `bytes` without a last character that is incomplete. */
function wholeLength(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back] as number;
    if (byte < 0x80) break;
    if (byte < 0xc0) continue;
    const needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;
    return back < needed ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

/** Turns `bytes[start..end)` into a string of its own, in the document's charset. */
export type Decode = (bytes: Buffer, start: number, end: number) => string;
