// Each URL's rank and inlinks, as a view.
import { literal } from '../../../shards/tables/duck.js';
import { fromParquet } from '../../../shards/tables/sql.js';
import { memoize } from '../../../src/base/memoize.js';
import { createFrom } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';
import { withLinkGraph } from './link-graph.js';
import { pageRank } from './page-rank.js';
import { storedRanks } from './stored.js';
import { walkOf } from './walk.js';

/**
 * Defines the view `ranks` (sort_key, rank, inlinks), with a row for each row of `urls`. It may be called again.
 *
 * The ranks sum to 1. `rank` is NULL for an asset, an error, a redirect, an unread URL, and a page whose canonical has
 * its score. `inlinks` counts the other pages with a followed link to the URL, be it through redirects and canonicals.
 */
export const defineRanks = memoize(async (tables: Tables): Promise<void> => {
  const path = await storedRanks(tables, (path) => writeRanks(tables, path));
  await tables.run(`CREATE VIEW ranks AS FROM ${fromParquet([path])}`);
});

function writeRanks(tables: Tables, path: string): Promise<void> {
  return withLinkGraph(tables, async () => {
    await createFrom(tables, 'rank_scores', 'node DOUBLE, rank DOUBLE', pageRank(await walkOf(tables)));
    await tables.run(`
      COPY (
        SELECT sort_key, rank, coalesce(inlinks, 0) AS inlinks
        FROM graph.urls LEFT JOIN graph.inlinks USING (id) LEFT JOIN graph.nodes USING (id) LEFT JOIN rank_scores USING (node)
        ORDER BY id
      ) TO ${literal(path)};
      DROP TABLE rank_scores`);
  });
}

export type Ranked = Readonly<{ url: string; score: number; inlinks: number }>;

/** `unread` counts the URLs that the crawl has yet to read. With any, the scores are an estimate. */
export async function rankingOf(tables: Tables, limit = Number.POSITIVE_INFINITY) {
  await defineRanks(tables);
  const [{ size, unread } = { size: 0, unread: 0 }] = await tables.all<{ size: number; unread: number }>(
    `SELECT (SELECT count(rank) FROM ranks) AS size, count(*) AS unread FROM urls WHERE outcome IN ('QUEUED', 'OVER_LIMIT')`,
  );
  const best = tables.stream<Ranked>(
    `SELECT url, rank AS score, inlinks FROM ranks JOIN urls USING (sort_key) WHERE rank IS NOT NULL
     ORDER BY rank DESC, sort_key ${limit < size ? `LIMIT ${limit}` : ''}`,
  );
  return { size, unread, best };
}
