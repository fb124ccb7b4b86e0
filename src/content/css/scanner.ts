import type { Decode } from '../../text/charset-guess.js';
import type { Scanned, Scanner } from '../links/scanned.js';
import { LinkList } from './link-list.js';
import { addCssLinks } from './links.js';

/**
 * Finds the links of a stylesheet. It reads characters, not bytes, and so waits for the end: in Shift_JIS, GBK and
 * Big5 the second byte of a character can be that of a backslash or a brace.
 */
export class CssScanner implements Scanner {
  readonly #chunks: Buffer[] = [];

  constructor(private readonly decode: Decode) {}

  /** Keeps `chunk` until the end, so the caller must not reuse its memory. */
  write(chunk: Buffer): void {
    this.#chunks.push(chunk);
  }

  end(): Scanned {
    const bytes = Buffer.concat(this.#chunks.splice(0));
    const list = new LinkList();
    addCssLinks(this.decode(bytes, 0, bytes.length).replace(/^\ufeff/, ''), list);
    return { links: list.links, linksDropped: list.dropped, metaRobots: [] };
  }
}
