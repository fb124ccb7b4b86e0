// Where the public tables' rows come from. Rank and the audit read the whole crawl, so they are worked out on demand.
import { join } from 'node:path';
import { literal } from '../../../shards/tables/duck.js';
import type { Tables } from '../../tables/tables.js';
import { defineRanks } from '../rank/ranks.js';
import { defineIssues } from '../report/audit.js';
import { COLUMNS, type Column, type PublicTable, selectList } from './columns.js';

export type Needs = Readonly<{ ranks: boolean; issues: boolean }>;

// Their ranks take about 50 MB in a join.
const MAX_URLS_IN_PLACE = 500_000;

export const SOURCES: Readonly<Record<PublicTable, string>> = {
  pages: 'urls u LEFT JOIN contents c ON c.sort_key = u.sort_key LEFT JOIN ranks r ON r.sort_key = u.sort_key',
  links: 'page_links l',
  issues: 'issues i',
};

export const selectOf = (table: PublicTable, columns: readonly Column[] = COLUMNS[table]): string =>
  `SELECT ${selectList(columns)} FROM ${SOURCES[table]}`;

/** Adds what `SOURCES` name. Without `needs.ranks`, every page's rank is NULL. */
export async function addSources(tables: Tables, needs: Needs): Promise<void> {
  await tables.run("SET GLOBAL TimeZone = 'UTC'");
  if (needs.ranks) await defineRanks(tables);
  if (needs.ranks) await gatherUrls(tables);
  if (needs.issues) await defineIssues(tables);
  await tables.run(
    "CREATE VIEW IF NOT EXISTS ranks AS SELECT '' AS sort_key, 0::DOUBLE AS rank, 0 AS inlinks WHERE false",
  );
}

/**
 * Many URLs' ranks are joined on disk, and such a join holds buffers for each branch of a UNION, so for each shard.
 * From one file it holds them once.
 */
async function gatherUrls(tables: Pick<Tables, 'run' | 'all' | 'folders' | 'scratchFolder'>): Promise<void> {
  if (tables.folders.filter((folder) => folder !== tables.scratchFolder).length === 1) return;
  const [counted] = await tables.all('SELECT count(*) AS urls FROM urls');
  if (Number(counted?.urls) <= MAX_URLS_IN_PLACE) return;
  const file = literal(join(tables.scratchFolder, 'gathered-urls.parquet'));
  await tables.run(
    `COPY urls TO ${file} (ROW_GROUP_SIZE_BYTES '32MB'); CREATE OR REPLACE VIEW urls AS FROM read_parquet(${file})`,
  );
}
