// From a body's bytes to what it lists, while it arrives. Only the bytes decide, since servers label sitemaps as
// anything: gzip is undone, the charset found, and the first character picks the parser.
import { createRequire } from 'node:module';
import { type StreamDecoder, streamDecoderFor } from '../../text/charset.js';
import { bomCharsetOf, xmlCharsetOf } from '../../text/declared-charset.js';
import { type Listing, type ListParser, MAX_SITEMAP_BYTES } from './listing.js';
import { TextList } from './text-list.js';
import { XmlList } from './xml-list.js';

/** Enough for an XML declaration. */
const START_BYTES = 256;
// A packed sitemap is often packed again by a server that does not say so. An archive can hold itself for ever.
const MAX_GZIP_LAYERS = 2;
// gzip packs at most a thousand to one, so a slice unpacks to 4 MB at worst.
const SLICE_BYTES = 4096;

export const isGzip = (start: Buffer): boolean => start[0] === 0x1f && start[1] === 0x8b;

export class SitemapReader {
  #start = Buffer.alloc(0);
  #take: ((bytes: Buffer) => void) | undefined;
  #inner: SitemapReader | undefined;
  #parser: ListParser | undefined;
  #bytes = 0;
  #isDone = false;

  /** A crawl has no use for an entry's translations. `layers` is how many gzip wrappers lie around these bytes. */
  constructor(
    private readonly withAlternates = false,
    private readonly layers = 0,
  ) {}

  /** False once more bytes would change nothing. */
  write(chunk: Buffer): boolean {
    if (this.#isDone) return false;
    const bytes = chunk.subarray(0, MAX_SITEMAP_BYTES - this.#bytes);
    this.#bytes += chunk.length;
    if (this.#take) this.#take(bytes);
    else {
      this.#start = Buffer.concat([this.#start, bytes]);
      if (this.#start.length >= START_BYTES) this.#begin();
    }
    this.#isDone ||= this.#bytes > MAX_SITEMAP_BYTES;
    return !this.#isDone;
  }

  /** `undefined` where the body is no sitemap or feed. A damaged one gives the entries before the damage. */
  end(): Listing | undefined {
    if (!this.#take) this.#begin();
    const listing = (this.#inner ?? this.#parser)?.end();
    return listing && this.#bytes > MAX_SITEMAP_BYTES ? { ...listing, isCut: true } : listing;
  }

  #begin(): void {
    const start = this.#start;
    if (isGzip(start) && this.layers < MAX_GZIP_LAYERS) this.#take = this.#unpacker();
    else {
      const charset = bomCharsetOf(start) ?? xmlCharsetOf(start.toString('latin1', 0, START_BYTES).trimStart());
      const decoder = streamDecoderFor(charset ?? 'utf-8');
      this.#take = (bytes) => this.#parse(decoder, bytes);
    }
    this.#take(start);
  }

  /** Node's zlib streams only asynchronously, and a body's sink must answer at once. */
  #unpacker(): (bytes: Buffer) => void {
    const { Gunzip } = createRequire(import.meta.url)('fflate') as typeof import('fflate');
    const inner = new SitemapReader(this.withAlternates, this.layers + 1);
    this.#inner = inner;
    const unpacked: Uint8Array[] = [];
    const gunzip = new Gunzip((bytes) => void unpacked.push(bytes));
    return (bytes) => {
      for (let at = 0; at < bytes.length && !this.#isDone; at += SLICE_BYTES) {
        try {
          gunzip.push(bytes.subarray(at, at + SLICE_BYTES));
        } catch {
          this.#isDone = true;
        }
        for (const piece of unpacked.splice(0)) {
          if (!inner.write(Buffer.from(piece.buffer, piece.byteOffset, piece.length))) this.#isDone = true;
        }
      }
    };
  }

  #parse(decoder: StreamDecoder, bytes: Buffer): void {
    const text = this.#parser ? decoder.write(bytes) : decoder.write(bytes).trimStart();
    if (text === '') return;
    this.#parser ??= text.startsWith('<') ? new XmlList(this.withAlternates) : new TextList();
    if (!this.#parser.write(text)) this.#isDone = true;
  }
}
