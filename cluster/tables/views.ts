// The views over all shards' parts.
import type { ShardPlace } from '../../proto/generated/shoal/v1/catalog.js';
import type { TableFile, TablesManifest } from '../../proto/generated/shoal/v1/tables.js';
import { literal } from '../../shards/tables/duck.js';
import { TABLE_NAMES, type TableName } from '../../shards/tables/schema.js';
import { liveRows, namesOf } from '../../shards/tables/sql.js';
import { ANSWERED, NOT_ASKED } from '../../src/base/outcome.js';

/** One shard's tables, with their files at hand in `folder`. */
export type Source = Readonly<{
  shard: ShardPlace;
  manifest: TablesManifest;
  folder: string;
  place(file: TableFile): string;
}>;

const ID_IN_URLS: Record<TableName, string> = { urls: 'id', contents: 'content_id', page_links: 'links_id' };

export function viewsOver(sources: readonly Source[], isLight: boolean): string {
  const beaten = beatenIn(sources);
  const views = TABLE_NAMES.map((table) => {
    const selects = sources.map(({ manifest, place }, at) => {
      const rows = `SELECT ${namesOf(table, isLight)} FROM (${liveRows(table, manifest, place, isLight)})`;
      if (!beaten) return rows;
      return `${rows} ANTI JOIN (SELECT ${ID_IN_URLS[table]} AS id FROM beaten_urls WHERE shard = ${at}) USING (id)`;
    });
    // A crawl that has not begun has no shard.
    const none = `SELECT ${namesOf(table, isLight)} FROM (${liveRows(table, { parts: [] }, String, isLight)})`;
    return `CREATE VIEW ${table} AS ${selects.join(' UNION ALL ') || none};`;
  });
  return [beaten, ...views].join('\n');
}

/**
 * Two records can be of one URL: while its range moves, or until a crawl has applied new rules for keys. The one that
 * knows most counts, as in cluster/client/merge-pages.ts, and this lists the others.
 */
function beatenIn(sources: readonly Source[]): string {
  const ranges = sources.flatMap(({ manifest }) => manifest.ranges).sort();
  const shared = ranges.filter((range, at) => range === ranges[at - 1]);
  const hasStrays = sources.some(({ manifest }) => manifest.strays > 0);
  if (shared.length === 0 && !hasStrays) return '';
  const rows = sources.map(
    ({ manifest, place }, at) => `SELECT ${at} AS shard, * FROM (${liveRows('urls', manifest, place)})`,
  );
  return `CREATE TABLE beaten_urls AS SELECT shard, id, content_id, links_id FROM (${rows.join(' UNION ALL ')})
    ${hasStrays ? '' : `WHERE range IN (${shared})`}
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY outcome IN (${ANSWERED.map(literal)}) DESC,
      outcome IN (${NOT_ASKED.map(literal)}), json_array_length(history_json) DESC NULLS LAST, sort_key, shard) > 1;`;
}
