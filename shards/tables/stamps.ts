// A stamp is a hash of all that some rows were made from. While it stays the same, they need not be made again.
import { hash } from 'node:crypto';
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { PROSE_TYPES } from '../../src/content/read/types.js';
import { shownCapture } from '../reader/contents.js';

/** 52 bits, which a number holds exactly. */
export const stampOf = (...inputs: unknown[]): number =>
  Number.parseInt(hash('sha1', inputs.join('\n')).slice(0, 13), 16);

/** `undefined` for a page that has no row in `contents`. */
export function contentStampOf(page: Page): number | undefined {
  if (page.outcome !== 'FETCHED' || !PROSE_TYPES.includes(page.type ?? '')) return undefined;
  return stampOf(page.url, page.type, page.charset, page.rendered !== undefined, shownCapture(page)?.digest);
}

/** For a reading that another shard made, while the record may have changed. */
export function copyStampOf(page: Page): number {
  const { file, offset } = page.history.at(-1) ?? {};
  return stampOf(contentStampOf(page), file, offset);
}
