import type { Decode } from '../../text/charset-guess.js';
import type { Scanned, Scanner } from '../links/scanned.js';
import { Collector } from './collector.js';
import { readWithParse5 } from './parse5-reader.js';
import { Tokenizer } from './tokenizer.js';

/** Finds a page's links as its bytes arrive. The result is the one parse5 gives, however the bytes are split. */
export class HtmlScanner implements Scanner {
  /** After `end`, where the result came from. `guess` is the scanner's, on a page too costly for parse5. */
  readBy: 'scanner' | 'parse5' | 'guess' = 'scanner';
  readonly #collector = new Collector();
  readonly #tokenizer: Tokenizer;
  /** The whole page, in case parse5 must read it. */
  readonly #chunks: Buffer[] = [];
  /** From the start of the first unfinished token. */
  #waiting: Buffer[] = [];
  #waitingBytes = 0;
  #retryAtBytes = 0;

  constructor(private readonly decode: Decode) {
    this.#tokenizer = new Tokenizer(decode, this.#collector);
  }

  /** Keeps `chunk` until the end, so the caller must not reuse its memory. */
  write(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#waiting.push(chunk);
    this.#waitingBytes += chunk.length;
    if (this.#waitingBytes >= this.#retryAtBytes) this.#scanWaiting(false);
  }

  end(): Scanned {
    this.#scanWaiting(true);
    const chunks = this.#chunks.splice(0);
    if (this.#tokenizer.isSure) return this.#collector.end();
    const page = join(chunks);
    const scanned = readWithParse5(this.decode(page, 0, page.length).replace(/^\ufeff/, ''));
    this.readBy = scanned ? 'parse5' : 'guess';
    return scanned ?? this.#collector.end();
  }

  #scanWaiting(isLast: boolean): void {
    const bytes = join(this.#waiting);
    const consumed = this.#tokenizer.consume(bytes, isLast);
    this.#waiting = consumed < bytes.length ? [bytes.subarray(consumed)] : [];
    this.#waitingBytes = bytes.length - consumed;
    // An unfinished token is read again from its start. Waiting until it has doubled keeps the total work linear.
    this.#retryAtBytes = 2 * this.#waitingBytes;
  }
}

function join(chunks: Buffer[]): Buffer {
  return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
}
