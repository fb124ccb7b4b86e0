// When the crawl was last gone over again.
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { tellingCaptures } from './history.js';

/** `undefined` where there has been no recrawl, and no page has two copies. */
export async function latestPassMs(client: Client): Promise<number | undefined> {
  return (await client.catalog.getStatus({})).recrawlStartedAtMs ?? inferredPassMs(client);
}

/** For imports. A pass asks for no page twice, so the latest begins after the last capture that has been replaced. */
async function inferredPassMs(client: Client): Promise<number | undefined> {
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
