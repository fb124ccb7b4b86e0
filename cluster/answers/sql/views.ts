// Where the public tables' rows come from. Rank and the audit read the whole crawl, so they are worked out on demand.
import type { Client } from '../../client/client.js';
import type { Tables } from '../../tables/tables.js';
import { COLUMNS, type PublicTable, selectList } from './columns.js';
import { fillTable } from './session.js';

export type Needs = Readonly<{ ranks: boolean; issues: boolean }>;

export const SOURCES: Readonly<Record<PublicTable, string>> = {
  pages: 'urls u LEFT JOIN contents c ON c.key = u.key LEFT JOIN ranks r ON r.key = u.key',
  links: 'page_links l',
  issues: 'issues i',
};

export const selectOf = (table: PublicTable): string => `SELECT ${selectList(COLUMNS[table])} FROM ${SOURCES[table]}`;

/** Adds what `SOURCES` name. Without `needs.ranks`, every page's rank is NULL. */
export async function addSources(client: Client, tables: Tables, needs: Needs): Promise<void> {
  await tables.run("SET GLOBAL TimeZone = 'UTC'");
  if (needs.issues) {
    const { auditIssues } = await import('../report/audit.js');
    await fillTable(
      tables,
      'issues',
      ['url', 'kind', 'detail'],
      (async function* () {
        for await (const { url, kind, detail } of auditIssues(client)) yield [url, kind, detail];
      })(),
    );
  }
  if (needs.ranks) {
    const ranks = await (await import('../rank/ranks.js')).rankPages(client);
    await fillTable(
      tables,
      'scores',
      ['key', 'score', 'inlinks'],
      (async function* () {
        for await (const { key } of tables.stream<{ key: string }>('SELECT key FROM urls'))
          yield [key, ranks.scoreOf(key)?.toString(), `${ranks.inlinksOf(key)}`];
      })(),
    );
    await tables.run('CREATE VIEW ranks AS SELECT key, score::DOUBLE AS score, inlinks::BIGINT AS inlinks FROM scores');
  } else await tables.run("CREATE VIEW ranks AS SELECT '' AS key, 0::DOUBLE AS score, 0 AS inlinks WHERE false");
}
