// The routes that list a crawl's pages, links and faults.
import { literal } from '../../../shards/tables/duck.js';
import { ISSUE_ORDER } from '../../answers/report/audit.js';
import { LINKED_DOMAINS } from '../../answers/report/domains.js';
import { ISSUE_KINDS, type IssueKind, RULES, SEVERITIES } from '../../answers/report/rules.js';
import { IS_LINK } from '../../answers/report/steps.js';
import { FOUND_LINKS, listFindings, SOURCES } from './finding-list.js';
import { listsOf } from './open-lists.js';
import { listPages, pagesCsv } from './page-list.js';
import { refusal } from './problem.js';
import type { Route } from './route.js';
import { arrayOf, count, type Fields, flag, listOf, mapOf, object, orNull, ref, text } from './schemas.js';
import {
  among,
  answerOf,
  contains,
  csvOfList,
  equals,
  inSite,
  type TableList,
  where,
  withLists,
} from './table-list.js';

const LISTED = ['contains', 'site', 'sort', 'format', 'cursor', 'limit'] as const;

const BACKLINKS: TableList = {
  async select(query, tables) {
    const key = tables.urls.parseStored(query.get('url') as string)?.key;
    if (key === undefined) throw refusal('BAD_PARAMETER', 'url: Give a whole address, such as https://example.com/a.');
    const { linksTo } = await import('../../answers/lists/links-to.js');
    const site = (name: string) => `source_key IN (SELECT key FROM urls WHERE ${inSite(name)})`;
    return `SELECT * EXCLUDE (source_key, position) FROM (${await linksTo(tables, key)})
      WHERE ${where(query, { site, contains: contains('"from"', 'text') })}`;
  },
  sorts: { from: '"from"', kind: 'kind', text: 'text' },
  order: '"from", position',
};

const ISSUE_FILTERS = {
  site: inSite,
  kind: among('kind', ISSUE_KINDS),
  severity: among('severity', SEVERITIES),
  page: equals('url'),
  contains: contains('url', 'detail'),
};
const ISSUES: TableList = {
  pass: 'audit',
  select: (query) => `SELECT url, kind, detail, severity FROM issues WHERE ${where(query, ISSUE_FILTERS)}`,
  sorts: {
    url: 'url',
    kind: 'kind',
    detail: 'detail',
    severity: `list_position([${SEVERITIES.map(literal)}], severity)`,
  },
  order: ISSUE_ORDER,
  item(row) {
    const { title, fix } = RULES[row.kind as IssueKind];
    return { ...row, title, fix };
  },
};

const DOMAINS: TableList = {
  pass: 'audit',
  select: (query) => `
    WITH domain_links AS (FROM main.domain_links WHERE ${where(query, { site: inSite })})
    SELECT domain, coalesce(urls, 0) AS urls, coalesce(pages, 0) AS pages, coalesce(links, 0) AS links
    FROM (SELECT site AS domain, count(*) AS urls FROM urls WHERE ${where(query, { site: inSite })} GROUP BY site)
    FULL JOIN (${LINKED_DOMAINS}) USING (domain) WHERE ${where(query, { contains: contains('domain') })}`,
  sorts: { domain: 'domain', urls: 'urls', pages: 'pages', links: 'links' },
  order: 'pages DESC NULLS LAST, domain',
};

const DOMAIN_LINKS: TableList = {
  select: (query) => `
    SELECT source_url AS "from", target_url AS "to", kind, text FROM page_links
    JOIN (SELECT key, site FROM urls WHERE links > 0 AND ${where(query, { site: inSite })}) ON key = source_key
    WHERE ${IS_LINK} AND target_site != site
    AND ${where(query, { domain: equals('target_site'), contains: contains('source_url', 'target_url', 'text') })}`,
  sorts: { from: '"from"', to: '"to"', text: 'text' },
  order: '"from", position',
};

const report: Route['answer'] = (served, { query }) =>
  withLists(served, { pass: 'audit' }, async (tables) => {
    const { siteReport } = await import('../../answers/lists/site-report.js');
    const status = await served.access.read((client) => client.status());
    return siteReport(tables, status, where(query, { site: inSite }));
  });

const counts = mapOf(count);
const rowsOf = (fields: Fields) => object({ items: arrayOf(object(fields)), next: orNull(text) });

// biome-ignore format: three lines a route read better than nine
export const LIST_ROUTES: Readonly<Record<string, Route>> = {
  'GET /pages': { id: 'listPages', summary: 'List every URL seen, and what became of it',
    query: ['outcome', 'status', 'host', 'include', 'exclude', 'type', 'depth', ...LISTED], reply: listOf('Page'),
    answer: listPages, csv: pagesCsv },
  'GET /backlinks': { id: 'listBacklinks', summary: 'List the links to a URL, also those through redirects',
    query: ['url', ...LISTED], reply: rowsOf({ from: text, to: text, kind: text, text, rel: text, redirected: flag }),
    answer: answerOf(BACKLINKS), csv: csvOfList('backlinks', ['from', 'to', 'kind', 'text', 'rel', 'redirected'], BACKLINKS) },
  'GET /check': { id: 'checkLinks', summary: 'List the broken links, with no new request',
    query: ['verdict', 'sources', ...LISTED], reply: listOf('Finding', { truncated: flag, verdicts: counts, unchecked: counts }),
    answer: listFindings, csv: csvOfList('broken-links', ['url', 'verdict', 'status', 'reason', 'finalUrl', 'from', 'text'], FOUND_LINKS) },
  'GET /check/sources': { id: 'listSources', summary: 'List every page that has one broken link',
    query: ['url', ...LISTED], reply: rowsOf({ url: text, text }),
    answer: answerOf(SOURCES), csv: csvOfList('pages-to-mend', ['url', 'text'], SOURCES) },
  'GET /report': { id: 'getReport', summary: 'Sum up the crawl, and audit the site',
    query: ['site'], reply: ref('Report'), answer: report },
  'GET /issues': { id: 'listIssues', summary: "List the audit's issues",
    query: ['kind', 'severity', 'page', ...LISTED], reply: rowsOf({ url: text, kind: text, title: text, severity: text, detail: text, fix: text }),
    answer: answerOf(ISSUES), csv: csvOfList('issues', ['url', 'kind', 'severity', 'detail', 'fix'], ISSUES) },
  'GET /domains': { id: 'listDomains', summary: 'List the domains seen, and how much others link to each',
    query: LISTED, reply: rowsOf({ domain: text, urls: count, pages: count, links: count }),
    answer: answerOf(DOMAINS), csv: csvOfList('domains', ['domain', 'urls', 'pages', 'links'], DOMAINS) },
  'GET /domains/links': { id: 'listDomainLinks', summary: 'List the links to a domain from other domains',
    query: ['domain', ...LISTED], reply: rowsOf({ from: text, to: text, kind: text, text }),
    answer: answerOf(DOMAIN_LINKS), csv: csvOfList('links-to-domain', ['from', 'to', 'kind', 'text'], DOMAIN_LINKS) },
  'GET /preparation': { id: 'getPreparation', summary: 'Show what the lists are waiting for',
    reply: object({ step: { enum: ['tables', 'check', 'audit', null] } }), answer: async ({ access }) => listsOf(access).preparation },
};
