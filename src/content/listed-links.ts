// Where sitemaps and feeds meet other documents: which bodies may be one, and their entries as links.
import type { Format, Listing } from '../sitemap/listing.js';
import type { Family } from './family.js';
import type { Link, LinkKind } from './link.js';
import type { Scanned } from './scanned.js';
import { SNIFF_BYTES } from './sniff.js';

const KINDS: Readonly<Record<Format, LinkKind>> = {
  sitemapindex: 'sitemap',
  urlset: 'listed',
  text: 'listed',
  rss: 'entry',
  atom: 'entry',
};
// A script that writes a sitemap and sets no type has it sent as text/html.
const MISLABELLED = /^(?:\xef\xbb\xbf)?\s*(?:<\?[^>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)[\s>]/;

export function mayBeListing(family: Family, start: Buffer): boolean {
  if (family === 'html') return MISLABELLED.test(start.toString('latin1', 0, SNIFF_BYTES));
  return family === 'xml' || family === 'text' || family === 'archive' || family === 'other';
}

export function scannedOf({ format, entries, dropped }: Listing): Scanned {
  const links = entries.map(({ href, lastmodMs }): Link => {
    return { href, kind: KINDS[format], text: '', rel: '', lastmodMs };
  });
  return { links, linksDropped: dropped, metaRobots: [] };
}
