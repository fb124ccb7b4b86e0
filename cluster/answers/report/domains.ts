// Which registrable domains the crawl met, and which of them other domains link to most.
import type { Tables } from '../../tables/tables.js';
import { IS_LINK } from './steps.js';

type LinkedDomain = Readonly<{ domain: string; pages: number; links: number }>;
export type DomainFigures = Readonly<{ seen: number; fetched: number; linked: number; mostLinked: LinkedDomain[] }>;

export const DOMAIN_LINKS = `
  SELECT site, target_site AS domain, count(*) AS pages, CAST(sum(links) AS BIGINT) AS links FROM (
    SELECT site, target_site, count(*) AS links FROM page_links JOIN (SELECT key, site FROM urls WHERE links > 0) ON key = source_key
    WHERE ${IS_LINK} AND target_site != site GROUP BY source_key, site, target_site
  ) GROUP BY site, target_site`;

export const LINKED_DOMAINS =
  'SELECT domain, sum(pages) AS pages, sum(links) AS links FROM domain_links GROUP BY domain';

/** From `domain_links`, which has the rows of `DOMAIN_LINKS`. */
export async function domainFigures(tables: Tables, limit: number): Promise<DomainFigures> {
  const [totals] = await tables.all<DomainFigures>(`
    SELECT (SELECT count(*) FROM (SELECT site FROM urls UNION SELECT domain FROM domain_links)) AS seen,
      (SELECT count(DISTINCT site) FROM urls WHERE outcome = 'FETCHED') AS fetched,
      (SELECT count(DISTINCT domain) FROM domain_links) AS linked`);
  const top = `FROM (${LINKED_DOMAINS}) ORDER BY pages DESC, links DESC, domain LIMIT ${limit}`;
  return { ...(totals as DomainFigures), mostLinked: await tables.all(top) };
}
