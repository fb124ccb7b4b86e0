// A crawl's figures and its audit, from one pass. The result is plain JSON, and its names are public.
import type { Scratch } from '../../../src/base/scratch-db.js';
import type { Client } from '../../client/client.js';
import { type AnswerFigures, Answers } from './answers.js';
import { audit } from './audit.js';
import { type DomainFigures, Domains } from './domains.js';
import { ISSUE_KINDS, type Issue, type IssueKind } from './issue-kinds.js';
import { SiteTables } from './site-tables.js';
import { Top } from './tallies.js';
import { type Shares, type Sizes, Weights } from './weights.js';

export type IssueGroup = Readonly<{ kind: IssueKind; count: number; examples: Omit<Issue, 'kind'>[] }>;

export type Report = AnswerFigures &
  Readonly<{
    createdAt: string;
    state: string;
    /** The first few. */
    seeds: string[];
    diskBytes: number;
    /** Bodies as they arrived. */
    receivedBytes: number;
    htmlPages: number;
    sizes: Sizes;
    shares: Shares;
    domains: DomainFigures;
    slowest: { url: string; responseMs: number }[];
    largest: { url: string; bytes: number }[];
    /** Every kind, those with a count of 0 too. */
    issues: IssueGroup[];
  }>;

type ReportOptions = Readonly<{
  /** The length of each list of pages, domains or examples. */
  limit?: number;
  signal?: AbortSignal;
  /** Hears how many URLs have been read. */
  onProgress?(urls: number): void;
}>;

export const DEFAULT_LIMIT = 10;
const PROGRESS_STEP = 200;

export async function reportOf(client: Client, options: ReportOptions = {}): Promise<Report> {
  const { limit = DEFAULT_LIMIT, signal, onProgress } = options;
  const status = await client.status();
  const tables = await SiteTables.open(client);
  try {
    const answers = new Answers();
    const weights = new Weights(tables.scratch);
    const domains = new Domains(tables.scratch);
    const slowest = new Top<Report['slowest'][number]>(limit, (row) => row.responseMs);
    const largest = new Top<Report['largest'][number]>(limit, (row) => row.bytes);
    let urls = 0;
    await audit(tables, ({ document, facts }) => {
      signal?.throwIfAborted();
      if (++urls % PROGRESS_STEP === 0) onProgress?.(urls);
      answers.add(document.page);
      domains.add(document);
      if (!facts) return;
      weights.add(document, facts);
      const { url, responseMs, bytes } = document.page;
      if (responseMs !== undefined) slowest.add({ url, responseMs });
      if (bytes !== undefined) largest.add({ url, bytes });
    });
    return {
      createdAt: new Date().toISOString(),
      state: status.state,
      seeds: status.firstSeeds,
      diskBytes: status.shards.reduce((sum, { diskBytes }) => sum + diskBytes, 0),
      receivedBytes: status.bytes,
      ...answers.sum(),
      ...(await weights.sum(client)),
      domains: domains.sum(limit),
      slowest: slowest.rows,
      largest: largest.rows,
      issues: issueGroups(tables.scratch, limit),
    };
  } finally {
    tables.scratch.close();
  }
}

function issueGroups(scratch: Scratch, limit: number): IssueGroup[] {
  const counts = scratch.all<Omit<IssueGroup, 'examples'>>('SELECT kind, count(*) AS count FROM issues GROUP BY kind');
  const examples = `SELECT url, detail FROM issues WHERE kind = ? ORDER BY url, detail LIMIT ${limit}`;
  return (Object.keys(ISSUE_KINDS) as IssueKind[]).map((kind) => {
    const count = counts.find((row) => row.kind === kind)?.count ?? 0;
    return { kind, count, examples: count > 0 ? scratch.all(examples, kind) : [] };
  });
}
