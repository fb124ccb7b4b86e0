// Ways to scan a page, shared by the HTML tests.

import { HtmlScanner } from '../../../../src/content/html/scanner.js';
import { unpack } from '../../../../src/content/links/link.js';
import type { Decode } from '../../../../src/text/charset-guess.js';

export const utf8: Decode = (bytes, start, end) => bytes.toString('utf8', start, end);

export function scanInChunks(page: string | Buffer, nextSize: () => number, decode = utf8) {
  const bytes = Buffer.from(page);
  const scanner = new HtmlScanner(decode);
  for (let at = 0; at < bytes.length; ) {
    const size = nextSize();
    scanner.write(bytes.subarray(at, at + size));
    at += size;
  }
  const scanned = scanner.end();
  return { scanned: { ...scanned, links: unpack(scanned.links) }, readBy: scanner.readBy };
}

export const scanWhole = (page: string | Buffer, decode = utf8) => scanInChunks(page, () => Infinity, decode);

export function scanInTwo(page: string, cut: number) {
  const sizes = [cut];
  return scanInChunks(page, () => sizes.pop() ?? Infinity);
}
