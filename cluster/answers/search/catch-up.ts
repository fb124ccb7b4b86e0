// One pass over the crawl, which tells each index what it should hold. Only new and changed bodies are parsed.
import { PROSE_TYPES } from '../../../src/content/read/types.js';
import type { Client } from '../../client/client.js';
import { type Document, documentsOf, EVERY_PAGE } from '../../client/documents.js';
import { rankPages } from '../rank/ranks.js';
import { Feed } from './feed.js';
import { Indexes } from './indexes.js';

const UNVOUCHED = /\b(?:nofollow|ugc|sponsored)\b/;

export async function catchUp(
  asker: Client,
  crawlVersion: string,
  onProgress?: (pages: number) => void,
): Promise<void> {
  const missing = new Set<string>();
  // An index that lacks a damaged page is never current, so each search names the page again.
  let reached = crawlVersion;
  const client = asker.withListeners(
    (shardId) => missing.add(shardId),
    () => {
      reached = 'incomplete';
    },
  );
  const indexes = new Indexes(client, await client.fanOut());
  const feeds = new Map<string | undefined, Feed>();
  const counts = await indexes.askAll(async (index, shard) => {
    const { pass, pages } = await index.beginPass({});
    feeds.set(shard.id, new Feed(indexes, shard, pass));
    return pages;
  });
  const missingAtFirst = missing.size;
  const { holders } = indexes.fanOut;
  const feedOf = ({ range }: Document['address']): Feed | undefined => feeds.get(holders[range]);

  const ranks = await rankPages(client);
  // Bodies are read in bulk while many are new, and else one by one as they are asked for.
  const bodies = counts.reduce((sum, count) => sum + count, 0) < ranks.size * 0.75 ? PROSE_TYPES : undefined;

  let pages = 0;
  for await (const document of documentsOf(client, { ...EVERY_PAGE, outcomes: ['FETCHED'] }, { links: true, bodies })) {
    const { page, address, links } = document;
    if (!page.noindex && page.history.length > 0 && PROSE_TYPES.includes(page.type ?? '')) {
      feedOf(address)?.addPage(document, (ranks.scoreOf(address.key) ?? 0) * ranks.size);
      onProgress?.(++pages);
    }
    for (const { address: to, kind, text, rel } of page.nofollow ? [] : links) {
      if (!to || kind !== 'anchor' || text === '' || to.key === address.key || UNVOUCHED.test(rel)) continue;
      feedOf(to)?.addAnchor(to.key, text);
    }
    for (const feed of feeds.values()) if (feed.isFull) await feed.send();
  }
  // A shard that left in mid-pass was not listed whole, and ending the pass would drop the rest of its pages.
  if (missing.size > missingAtFirst) return;
  await Promise.all([...feeds.values()].map((feed) => feed.send()));
  await Promise.all([...feeds.values()].map((feed) => feed.end(reached)));
}
