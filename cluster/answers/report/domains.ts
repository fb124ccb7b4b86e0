// Which registrable domains the crawl met, and which of them other domains link to most.
import type { Tables } from '../../tables/tables.js';
import { IS_LINK } from './steps.js';

type LinkedDomain = Readonly<{ domain: string; pages: number; links: number }>;
export type DomainFigures = Readonly<{ seen: number; fetched: number; linked: number; mostLinked: LinkedDomain[] }>;

export async function domainFigures(tables: Tables, limit: number): Promise<DomainFigures> {
  await tables.run(`
    CREATE TABLE linked_domains AS
    SELECT target_site AS domain, count(*) AS pages, sum(links) AS links FROM (
      SELECT target_site, count(*) AS links FROM page_links JOIN (SELECT key, site FROM urls WHERE links > 0) ON key = source_key
      WHERE ${IS_LINK} AND target_site != site GROUP BY source_key, target_site
    ) GROUP BY target_site`);
  const [totals] = await tables.all<DomainFigures>(`
    SELECT (SELECT count(*) FROM (SELECT site FROM urls UNION SELECT domain FROM linked_domains)) AS seen,
      (SELECT count(DISTINCT site) FROM urls WHERE outcome = 'FETCHED') AS fetched,
      (SELECT count(*) FROM linked_domains) AS linked`);
  const top = `SELECT * FROM linked_domains ORDER BY pages DESC, links DESC, domain LIMIT ${limit}`;
  return { ...(totals as DomainFigures), mostLinked: await tables.all(top) };
}
