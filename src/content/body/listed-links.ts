// Where sitemaps and feeds meet other documents: which bodies may be one, and their entries as links.
import { decodeText } from '../../text/charset.js';
import { bomCharsetOf } from '../../text/declared-charset.js';
import type { Family } from '../../web/http/family.js';
import type { Format, Listing } from '../../web/sitemap/listing.js';
import type { Link, LinkKind } from '../links/link.js';
import type { Scanned } from '../links/scanned.js';
import { SNIFF_BYTES } from './sniff.js';

const KINDS: Readonly<Record<Format, LinkKind>> = {
  sitemapindex: 'sitemap',
  urlset: 'listed',
  text: 'listed',
  rss: 'entry',
  atom: 'entry',
};
const LIKELY: readonly Family[] = ['xml', 'text', 'archive', 'other'];
// Comments, of which the last may be cut, a declaration, instructions, and a doctype with what it declares.
const PROLOGUE = /^(?:<!--[\s\S]*?(?:-->|$)|<[!?][^<>]*|[^<])*/;
const ROOT = /^<(?:[\w-]+:)?(?:urlset|sitemapindex|rss|feed|rdf)[\s>]|^<?[\w:-]*$/i;
const URL_FIRST = /^https?:\/\//i;

/** A script that writes a sitemap and sets no type has it sent as text/html, and other labels are as easily wrong. */
export function mayBeListing(family: Family, start: Buffer): boolean {
  if (LIKELY.includes(family)) return true;
  const bom = bomCharsetOf(start);
  const text = (
    bom ? decodeText(start.subarray(0, SNIFF_BYTES), bom) : start.toString('utf8', 0, SNIFF_BYTES)
  ).trimStart();
  if (text !== '' && !text.startsWith('<')) return family === 'html' && URL_FIRST.test(text);
  // Where the start does not reach the root's name, the sitemap's reader will find it.
  return ROOT.test(text.replace(PROLOGUE, ''));
}

export function scannedOf({ format, entries, dropped }: Listing): Scanned {
  const links = entries.map(({ href, lastmodMs }): Link => {
    return { href, kind: KINDS[format], text: '', rel: '', lastmodMs };
  });
  return { links, linksDropped: dropped, metaRobots: [] };
}
