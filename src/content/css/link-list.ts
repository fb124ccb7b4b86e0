// The links of one page or stylesheet, with the limits and omissions that HTML and CSS share.
import type { Link, LinkKind, LinkRun } from '../links/link.js';
import { MAX_LINKS_PER_PAGE } from '../links/scanned.js';

// nginx and Apache refuse a request line past 8 KB. Twice that leaves room for a long fragment.
export const MAX_HREF_LENGTH = 16_384;

/** A link whose text may still be filled in. */
export type OpenLink = { -readonly [Field in keyof Link]: Link[Field] };

const EMBEDS: ReadonlySet<LinkKind> = new Set(['stylesheet', 'script', 'image', 'font', 'media']);

export class LinkList {
  readonly links: (OpenLink | LinkRun)[] = [];
  /** How many more it can take. */
  room = MAX_LINKS_PER_PAGE;
  /** Links past `MAX_LINKS_PER_PAGE`, and those longer than `MAX_HREF_LENGTH`. */
  dropped = 0;

  /** Gives the link back if it was kept. */
  add(href: string, kind: LinkKind, text = '', rel = ''): OpenLink | undefined {
    if (namesNothing(href, kind)) return undefined;
    if (href.length > MAX_HREF_LENGTH || this.room === 0) {
      this.dropped++;
      return undefined;
    }
    const link = { href, kind, text, rel };
    this.links.push(link);
    this.room--;
    return link;
  }

  addRun(run: LinkRun): void {
    this.links.push(run);
    this.room -= run.count;
  }
}

function namesNothing(href: string, kind: LinkKind): boolean {
  let start = 0;
  while (start < href.length && href.charCodeAt(start) <= 0x20) start++; // As the URL parser does.
  if (start === href.length) return kind !== 'anchor'; // An empty anchor leads to its own page.
  if (href[start] === '#') return EMBEDS.has(kind); // An icon or a gradient defined in the same document.
  return href[start + 4] === ':' && href.slice(start, start + 4).toLowerCase() === 'data';
}

// V8 copies a shorter substring by itself.
const MIN_SHARED_LENGTH = 13;

/** Copies a substring, since V8 would otherwise keep the whole string that it was cut from. */
export function detach(text: string): string {
  // Joining writes a new flat string, for less than a trip through a Buffer.
  return text.length < MIN_SHARED_LENGTH ? text : [text.charAt(0), text.slice(1)].join('');
}
