// Where the public tables' rows come from. Rank and the audit read the whole crawl, so they are worked out on demand.
import type { Tables } from '../../tables/tables.js';
import { defineRanks } from '../rank/ranks.js';
import { defineIssues } from '../report/audit.js';
import { COLUMNS, type Column, type PublicTable, selectList } from './columns.js';

export type Needs = Readonly<{ ranks: boolean; issues: boolean }>;

export const SOURCES: Readonly<Record<PublicTable, string>> = {
  pages: 'urls u LEFT JOIN contents c ON c.key = u.key LEFT JOIN ranks r ON r.key = u.key',
  links: 'page_links l',
  issues: 'issues i',
};

export const selectOf = (table: PublicTable, columns: readonly Column[] = COLUMNS[table]): string =>
  `SELECT ${selectList(columns)} FROM ${SOURCES[table]}`;

/** Adds what `SOURCES` name. Without `needs.ranks`, every page's rank is NULL. */
export async function addSources(tables: Tables, needs: Needs): Promise<void> {
  await tables.run("SET GLOBAL TimeZone = 'UTC'");
  if (needs.ranks) await defineRanks(tables);
  if (needs.issues) await defineIssues(tables);
  await tables.run("CREATE VIEW IF NOT EXISTS ranks AS SELECT '' AS key, 0::DOUBLE AS rank, 0 AS inlinks WHERE false");
}
