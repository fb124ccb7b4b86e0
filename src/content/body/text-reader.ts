// Finds a text's charset, and hands the text to a scanner in a form that it can read.
// The order is the browsers': byte order mark, header, the document's own declaration, default.
import { charsetOf, decodeFor, isScannable, type StreamDecoder, streamDecoderFor } from '../../text/charset.js';
import { CharsetGuess, type Decode } from '../../text/charset-guess.js';
import { bomCharsetOf, cssCharsetOf, xmlCharsetOf } from '../../text/declared-charset.js';
import { metaCharsetOf, PRESCAN_BYTES } from '../../text/meta-prescan.js';
import type { Family } from '../../web/http/family.js';
import { CssScanner } from '../css/scanner.js';
import { HtmlScanner } from '../html/scanner.js';
import type { Scanned, Scanner } from '../links/scanned.js';

// A browser starts again when it meets a late `<meta charset>`. A stream cannot, so a text that has not named its
// charset is held back this long. That passes the inline scripts and styles of most heads.
const MAX_HELD_BYTES = 64 * 1024;
const UTF8_BOM_BYTES = 3;

export class TextReader {
  #held: Buffer[] | undefined = [];
  #heldBytes = 0;
  #charset: string | undefined;
  #guess: CharsetGuess | undefined;
  #transcoder: StreamDecoder | undefined;
  #scanner: Scanner | undefined;

  /** `label` is the header's charset parameter. */
  constructor(
    private readonly type: string,
    private readonly family: Family,
    private readonly label: string | undefined,
  ) {}

  /** The first chunk must hold the whole byte order mark, if there is one. */
  write(chunk: Buffer): void {
    if (!this.#held) {
      this.#scan(chunk);
      return;
    }
    const wasShort = this.#heldBytes < PRESCAN_BYTES;
    this.#held.push(chunk);
    this.#heldBytes += chunk.length;
    const full = this.#heldBytes >= MAX_HELD_BYTES;
    if (wasShort || full) this.#release(this.#held, full);
  }

  end(): Readonly<{ charset: string; scanned?: Scanned }> {
    if (this.#held) this.#release(this.#held, true);
    const rest = this.#transcoder?.end();
    if (rest) this.#scanner?.write(Buffer.from(rest));
    return { charset: this.#charset ?? this.#guess?.charset ?? 'utf-8', scanned: this.#scanner?.end() };
  }

  /** Starts scanning if the held bytes settle the charset, or if there is no more to wait for. */
  #release(held: readonly Buffer[], lastChance: boolean): void {
    const bytes = held.length === 1 ? (held[0] as Buffer) : Buffer.concat(held);
    const bom = bomCharsetOf(bytes);
    let charset = bom ?? charsetOf(this.label ?? '') ?? this.#declaredIn(bytes, false);
    if (lastChance) charset ??= this.#declaredIn(bytes, true);
    if (charset === undefined && !lastChance) return;

    this.#held = undefined;
    this.#charset = charset;
    if (charset === undefined) {
      this.#guess = new CharsetGuess(this.type === 'text/html' ? 'windows-1252' : 'utf-8');
      this.#scanner = scannerFor(this.family, this.#guess.decode);
    } else {
      const scannable = isScannable(charset);
      this.#scanner = scannerFor(this.family, decodeFor(scannable ? charset : 'utf-8'));
      if (this.#scanner && !scannable) this.#transcoder = streamDecoderFor(charset);
    }
    this.#scan(bom === 'utf-8' ? bytes.subarray(UTF8_BOM_BYTES) : bytes);
  }

  #declaredIn(bytes: Buffer, lastChance: boolean): string | undefined {
    if (this.family === 'json') return 'utf-8'; // RFC 8259 §8.1
    const start = bytes.toString('latin1', 0, lastChance ? MAX_HELD_BYTES : PRESCAN_BYTES);
    if (this.family === 'css') return cssCharsetOf(start);
    if (this.family === 'xml') return xmlCharsetOf(start);
    if (this.family !== 'html') return undefined;
    if (this.type === 'text/html') return metaCharsetOf(start) ?? (lastChance ? xmlCharsetOf(start) : undefined);
    return xmlCharsetOf(start) ?? metaCharsetOf(start);
  }

  #scan(chunk: Buffer): void {
    this.#guess?.write(chunk);
    this.#scanner?.write(this.#transcoder ? Buffer.from(this.#transcoder.write(chunk)) : chunk);
  }
}

function scannerFor(family: Family, decode: Decode): Scanner | undefined {
  if (family === 'html') return new HtmlScanner(decode);
  return family === 'css' ? new CssScanner(decode) : undefined;
}
