import type { Decode } from '../../text/charset-guess.js';
import type { Scanned, Scanner } from '../links/scanned.js';
import { LinkList } from './link-list.js';
import { addCssLinks } from './links.js';
import { siftCss } from './sift.js';

/** Finds the links of a stylesheet, once it has all come. */
export class CssScanner implements Scanner {
  readonly #chunks: Buffer[] = [];

  constructor(private readonly decode: Decode) {}

  /** Keeps `chunk` until the end, so the caller must not reuse its memory. */
  write(chunk: Buffer): void {
    this.#chunks.push(chunk);
  }

  end(): Scanned {
    const bytes = siftCss(Buffer.concat(this.#chunks.splice(0)));
    const list = new LinkList();
    addCssLinks(this.decode(bytes, 0, bytes.length).replace(/^\ufeff/, ''), list);
    return { links: list.links, linksDropped: list.dropped, metaRobots: [] };
  }
}
