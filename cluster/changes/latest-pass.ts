// When the crawl was last gone over again, read from the captures, so that it holds for imported ones too.
// A pass asks for no page twice: the latest begins after the last capture that a later one has replaced.
import type { Client } from '../client/client.js';
import { EVERY_PAGE } from '../client/documents.js';
import { tellingCaptures } from './compare.js';

/** `undefined` where no page has been fetched twice. */
export async function latestPassMs(client: Client): Promise<number | undefined> {
  let replacedMs: number | undefined;
  for await (const page of client.pages(EVERY_PAGE)) {
    const replaced = tellingCaptures(page).at(-2);
    if (replaced) replacedMs = Math.max(replacedMs ?? 0, replaced.atMs);
  }
  if (replacedMs === undefined) return undefined;
  let startMs: number | undefined;
  for await (const page of client.pages(EVERY_PAGE)) {
    const atMs = tellingCaptures(page).slice(1).at(-1)?.atMs;
    if (atMs !== undefined && atMs > replacedMs) startMs = Math.min(startMs ?? atMs, atMs);
  }
  return startMs ?? replacedMs;
}
