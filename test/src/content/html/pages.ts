// Ways to scan a page, shared by the HTML tests.

import assert from 'node:assert/strict';
import { HtmlScanner } from '../../../../src/content/html/scanner.js';
import { isRun, type LinkRun, unpack, visitTargets } from '../../../../src/content/links/link.js';
import type { Decode } from '../../../../src/text/charset-guess.js';

export const utf8: Decode = (bytes, start, end) => bytes.toString('utf8', start, end);

/** A run says twice where its links lead: in its rows, and in its targets. */
function checkTargets(run: LinkRun): void {
  const links = unpack([run]);
  const ofRows = links.map(({ href, kind, rel }) => `${kind},${rel},${href.split('#')[0]}`);
  const listed: string[] = [];
  visitTargets([run], (href, kind, rel) => listed.push(`${kind},${rel},${href}`));
  assert.deepEqual([run.count, ...new Set(listed)], [links.length, ...new Set(ofRows)]);
}

export function scanInChunks(page: string | Buffer, nextSize: () => number, decode = utf8) {
  const bytes = Buffer.from(page);
  const scanner = new HtmlScanner(decode);
  for (let at = 0; at < bytes.length; ) {
    const size = nextSize();
    scanner.write(bytes.subarray(at, at + size));
    at += size;
  }
  const scanned = scanner.end();
  for (const run of scanned.links.filter(isRun)) checkTargets(run);
  return { scanned: { ...scanned, links: unpack(scanned.links) }, readBy: scanner.readBy };
}

export const scanWhole = (page: string | Buffer, decode = utf8) => scanInChunks(page, () => Infinity, decode);

export function scanInTwo(page: string, cut: number) {
  const sizes = [cut];
  return scanInChunks(page, () => sizes.pop() ?? Infinity);
}
