// Sends each index what comes from the whole crawl, rank and anchor text. It takes the texts from its own shard's tables.
import type { IncomingAnchor, ListedPage } from '../../../proto/generated/shoal/v1/search.js';
import type { Client } from '../../client/client.js';
import { type Tables, type TablesOptions, withTables } from '../../tables/tables.js';
import type { Source } from '../../tables/views.js';
import { defineRanks } from '../rank/ranks.js';
import { Indexes } from './indexes.js';

const PAGES = `
  CREATE TABLE listed AS
  SELECT key, urls.url, stamp, range, coalesce(rank, 0) * (SELECT count(rank) FROM ranks) AS rank
  FROM contents JOIN urls USING (key) JOIN ranks ON ranks.sort_key = urls.sort_key WHERE NOT noindex AND history_json IS NOT NULL`;

const ANCHORS = `
  SELECT DISTINCT key, text, range FROM page_links JOIN listed ON key = target_key
  WHERE kind = 'anchor' AND text <> '' AND source_key <> key AND NOT regexp_matches(rel, '\\b(nofollow|ugc|sponsored)\\b')
    AND source_key IN (SELECT key FROM urls WHERE outcome = 'FETCHED' AND NOT nofollow)`;

export async function runPass(asker: Client, crawlVersion: string, options: TablesOptions): Promise<void> {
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
  const passes = new Map(
    await indexes.askAll(async (index, { id }) => [id, (await index.beginPass({})).pass] as const),
  );
  const missingAtFirst = missing.size;
  async function fillAll(tables: Tables): Promise<void> {
    await defineRanks(tables);
    await tables.run(PAGES);
    const begun = tables.sources.filter(({ shard }) => passes.has(shard.id));
    await fill(tables, indexes, begun, (source) => passes.get(source.shard.id) as number);
  }
  await withTables(client, fillAll, { ...options, needs: 'facts' });
  // A shard that left in mid-pass was not listed whole, and ending the pass would drop the rest of its pages.
  if (missing.size > missingAtFirst) return;
  await indexes.askAll(async (index, { id }) => {
    while (!(await index.endPass({ pass: passes.get(id) as number, crawlVersion: reached })).done);
  });
}

async function fill(tables: Tables, indexes: Indexes, sources: readonly Source[], passOf: (source: Source) => number) {
  const shares = sources.map((source) => ({ source, ranges: new Set(source.manifest.ranges), wanted: 0 }));
  /** A row goes to the shard that has records of its range, or during a move to both. */
  async function list<Row>(
    sql: string,
    listingOf: (rows: Row[]) => { pages: ListedPage[]; anchors: IncomingAnchor[] },
  ) {
    for await (const batch of tables.batches<Row & { range: number }>(sql)) {
      const sent = shares.map(async (share) => {
        const rows = batch.filter(({ range }) => share.ranges.has(range));
        if (rows.length === 0) return;
        const listing = { pass: passOf(share.source), ...listingOf(rows) };
        share.wanted += (await indexes.ask(share.source.shard, (index) => index.listInPass(listing)))?.keys.length ?? 0;
      });
      await Promise.all(sent);
    }
  }
  await list<ListedPage>('FROM listed ORDER BY range, key', (pages) => ({ pages, anchors: [] }));
  await list<IncomingAnchor>(ANCHORS, (anchors) => ({ pages: [], anchors }));
  await Promise.all(
    shares.map(async (share) => {
      const { shard, manifest } = share.source;
      // What has changed is in the latest parts.
      for (const { table, file } of manifest.parts.toReversed()) {
        if (table !== 'contents' || !file || share.wanted <= 0) continue;
        share.wanted -= (await indexes.ask(shard, (index) => index.addTexts(file)))?.pages ?? 0;
      }
    }),
  );
}
