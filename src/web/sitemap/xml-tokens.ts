// Splits XML into tags and text while it arrives. Sitemaps are often not well-formed, so nothing here is an error.
// A DTD is skipped: no entity of its own is ever expanded or fetched.
// htmlparser2 and sax would keep every open element in memory, and the whole of a comment that never ends.
import { MAX_VALUE_LENGTH } from './listing.js';

export interface TokenSink {
  /** What stands between `<` and `>`. */
  tag(source: string): void;
  /** Any piece of a text. Character references are still in it, and a CDATA section's `&` is escaped to match. */
  text(source: string): void;
}

const CDATA = '<![CDATA[';
const CLOSERS = { text: '<', tag: '>', comment: '-->', cdata: ']]>' } as const;

export class XmlTokens {
  #state: keyof typeof CLOSERS = 'text';
  /** The few characters that may begin an opener or a closer. */
  #held = '';
  #tag = '';

  constructor(private readonly sink: TokenSink) {}

  write(chunk: string): void {
    const text = this.#held + chunk;
    let at = 0;
    for (;;) {
      const closer = CLOSERS[this.#state];
      const found = text.indexOf(closer, at);
      const end = found < 0 ? Math.max(at, text.length - closer.length + 1) : found;
      if (end > at) this.#take(text.slice(at, end));
      at = end;
      if (found < 0) break;
      if (this.#state !== 'text') {
        if (this.#state === 'tag') this.sink.tag(this.#tag);
        this.#tag = '';
        this.#state = 'text';
        at += closer.length;
        continue;
      }
      const opened = this.#open(text.slice(at, at + CDATA.length));
      if (opened === 0) break;
      at += opened;
    }
    this.#held = text.slice(at);
  }

  /** Gives the opener's length, or 0 where more must come to tell. */
  #open(start: string): number {
    if (start === CDATA) this.#state = 'cdata';
    else if (start.startsWith('<!--')) this.#state = 'comment';
    else if (CDATA.startsWith(start) || start === '<!-') return 0;
    else this.#state = 'tag';
    return this.#state === 'cdata' ? CDATA.length : this.#state === 'comment' ? '<!--'.length : 1;
  }

  #take(piece: string): void {
    if (this.#state === 'text') this.sink.text(piece);
    else if (this.#state === 'cdata') this.sink.text(piece.replaceAll('&', '&amp;'));
    else if (this.#state === 'tag') this.#tag += piece.slice(0, MAX_VALUE_LENGTH - this.#tag.length);
  }
}
