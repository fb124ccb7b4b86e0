// A crawl's figures and its audit, from its tables. The result is plain JSON, and its names are public.
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Client } from '../../client/client.js';
import { type Tables, type TablesOptions, withTables } from '../../tables/tables.js';
import { type AnswerFigures, answerFigures } from './answers.js';
import { defineIssues, type Issue } from './audit.js';
import { DOMAIN_LINKS, type DomainFigures, domainFigures } from './domains.js';
import { ISSUE_KINDS, RULES } from './rules.js';
import { WEIGHTS, type WeightFigures, weightFigures } from './weights.js';

export type IssueGroup = Pick<Issue, 'kind' | 'severity' | 'fix'> &
  Readonly<{ title: string; count: number; examples: Pick<Issue, 'url' | 'detail'>[] }>;

export type Report = AnswerFigures &
  WeightFigures &
  Readonly<{
    createdAt: string;
    state: string;
    /** The first few. */
    seeds: string[];
    diskBytes: number;
    /** Bodies as they arrived. */
    receivedBytes: number;
    domains: DomainFigures;
    /** Every kind, those with a count of 0 too. */
    issues: IssueGroup[];
  }>;

/** `limit` is the length of each list of pages, domains or examples. */
type ReportOptions = TablesOptions & Readonly<{ limit?: number }>;

export const DEFAULT_LIMIT = 10;

export async function reportOf(client: Client, options: ReportOptions = {}): Promise<Report> {
  const { limit = DEFAULT_LIMIT } = options;
  const status = await client.status();
  const report = async (tables: Tables): Promise<Report> => {
    await tables.run(`CREATE TABLE weights AS ${WEIGHTS}; CREATE TABLE domain_links AS ${DOMAIN_LINKS}`);
    await defineIssues(tables);
    return reportFrom(tables, status, limit);
  };
  return withTables(client, report, { ...options, needs: 'facts' });
}

/** It reads `urls`, `weights`, `domain_links` and `issues`, and only through `tables.all`. */
export async function reportFrom(tables: Tables, status: Status, limit: number): Promise<Report> {
  return {
    createdAt: new Date().toISOString(),
    state: status.state,
    seeds: status.firstSeeds,
    diskBytes: status.shards.reduce((sum, { diskBytes }) => sum + diskBytes, 0),
    receivedBytes: status.bytes,
    ...(await answerFigures(tables)),
    ...(await weightFigures(tables, limit)),
    domains: await domainFigures(tables, limit),
    issues: await issueGroups(tables, limit),
  };
}

async function issueGroups(tables: Tables, limit: number): Promise<IssueGroup[]> {
  const found = await tables.all<Pick<IssueGroup, 'kind' | 'count' | 'examples'>>(`
    SELECT kind, count(*) AS count, min({ url: url, detail: detail }, ${Math.max(1, limit)})[:${limit}] AS examples
    FROM issues GROUP BY kind`);
  return ISSUE_KINDS.map((kind) => {
    const { title, severity, fix } = RULES[kind];
    const { count = 0, examples = [] } = found.find((group) => group.kind === kind) ?? {};
    return { kind, count, examples, title, severity, fix };
  });
}
