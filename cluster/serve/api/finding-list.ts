// `GET /check` and the pages behind each of its findings. With `site`, only the links on that site's pages count.
import type { Row } from '../../../shards/tables/duck.js';
import { VERDICTS } from '../../answers/check/verdict.js';
import type { Tables } from '../../tables/tables.js';
import { refusal } from './problem.js';
import type { Route } from './route.js';
import { among, contains, equals, inSite, needOf, pageOf, type TableList, where, withLists } from './table-list.js';

const MAX_SOURCES = 1000;
// Over all findings of one answer. Past it each has fewer pages, and the answer says `truncated`.
const MAX_SOURCE_ROWS = 200_000;

const sourcesIn = (query: URLSearchParams): string => `(FROM finding_sources WHERE ${where(query, { site: inSite })})`;

function findingsIn(query: URLSearchParams, verdict: (value: string) => string = among('verdict', VERDICTS)): string {
  return `
    SELECT * REPLACE (coalesce(fromCount, 0) AS fromCount) FROM findings ${query.get('site') ? '' : 'LEFT'}
    JOIN (SELECT number, count(*) AS fromCount FROM ${sourcesIn(query)} GROUP BY number) USING (number)
    WHERE ${where(query, { verdict, contains: contains('url') })}`;
}

const FINDINGS: TableList = {
  pass: 'check',
  select: (query) => findingsIn(query),
  sorts: { url: 'url', verdict: 'verdict', status: 'status', fromCount: 'fromCount' },
  order: 'number',
};

/** A row for each link to mend. */
export const FOUND_LINKS: TableList = {
  ...FINDINGS,
  select: (query) => `FROM (${findingsIn(query)})
    JOIN (SELECT number, url AS "from", text FROM ${sourcesIn(query)}) USING (number)`,
  order: 'number, "from"',
};

export const SOURCES: TableList = {
  pass: 'check',
  select: (query) => `SELECT url, text FROM ${sourcesIn(query)}
    WHERE number IN (SELECT number FROM findings WHERE ${where(query, { url: equals('url') })})
    AND ${where(query, { contains: contains('url', 'text') })}`,
  sorts: { url: 'url', text: 'text' },
  order: 'url',
};

export const listFindings: Route['answer'] = (served, { query }) =>
  withLists(served, needOf(FINDINGS, query), async (tables) => {
    const { items, next } = await pageOf(FINDINGS, query, tables);
    const counts = await tables.all<{ verdict: string; count: number }>(
      `SELECT verdict, count(*) AS count FROM (${findingsIn(query, () => 'true')}) GROUP BY verdict`,
    );
    return {
      ...(await withSources(tables, items, query)),
      next,
      verdicts: Object.fromEntries(counts.map(({ verdict, count }) => [verdict, count])),
      unchecked: (await tables.all('FROM unchecked'))[0],
    };
  });

async function withSources(tables: Tables, findings: readonly Row[], query: URLSearchParams) {
  const asked = Number(query.get('sources') || MAX_SOURCES);
  if (!Number.isInteger(asked) || asked < 1 || asked > MAX_SOURCES)
    throw refusal('BAD_PARAMETER', `sources: Give a whole number from 1 to ${MAX_SOURCES}.`);
  if (findings.length === 0) return { items: [], truncated: false };
  const rows = findings.reduce((sum, { fromCount }) => sum + Math.min(asked, fromCount as number), 0);
  const truncated = rows > MAX_SOURCE_ROWS;
  const most = truncated ? Math.floor(MAX_SOURCE_ROWS / findings.length) : asked;
  const sources = await tables.all(`
    SELECT number, min_by({ url: url, text: text }, url, ${most}) AS pages FROM ${sourcesIn(query)}
    WHERE number IN (${findings.map(({ number }) => number)}) GROUP BY number`);
  const pagesOf = new Map(sources.map(({ number, pages }) => [number, pages]));
  const items = findings.map(({ number, json, fromCount }) => ({
    ...JSON.parse(json as string),
    from: pagesOf.get(number) ?? [],
    fromCount,
  }));
  return { items, truncated };
}
