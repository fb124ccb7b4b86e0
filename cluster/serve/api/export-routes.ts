// What `shoal export` and `shoal report --html` write, as downloads.
import { ShoalError } from '../../../src/base/errors.js';
import { parseTime } from '../../../src/base/units.js';
import { FORMATS, type Plan, TABLES } from '../../answers/export/plan.js';
import type { Report } from '../../answers/report/report.js';
import type { Client } from '../../client/client.js';
import { CSV_TYPE } from './csv-list.js';
import { LIST_ROUTES } from './list-routes.js';
import { lacking, refusal } from './problem.js';
import { filterOf } from './reading.js';
import { Download } from './reply.js';
import type { Route } from './route.js';
import { text } from './schemas.js';

// Each may run a DuckDB of its own. Past this many at once, over all crawls, one is refused.
const MAX_EXPORTS = 3;

const FILTERS = ['site', 'outcome', 'status', 'host', 'include', 'exclude', 'since'] as const;
const ZIP_TYPE = 'application/zip';

const FILES: Readonly<Record<Plan['format'], readonly [ending: string, type: string]>> = {
  jsonl: ['.jsonl', 'application/jsonl'],
  csv: ['.csv', CSV_TYPE],
  parquet: ['.parquet', 'application/vnd.apache.parquet'],
  cdxj: ['.cdxj', 'text/plain; charset=utf-8'],
  wacz: ['.wacz', 'application/wacz'],
  markdown: ['-markdown.zip', ZIP_TYPE],
  mirror: ['-mirror.zip', ZIP_TYPE],
  tables: ['-tables.zip', ZIP_TYPE],
};

function oneOf<Name extends string>(query: URLSearchParams, name: string, known: readonly Name[]): Name | undefined {
  const typed = query.get(name);
  const found = known.find((each) => each === typed);
  if (typed && !found) throw refusal('BAD_PARAMETER', `${name}: Give one of ${known.join(', ')}.`);
  return found;
}

function planOf(query: URLSearchParams): Plan {
  const format = oneOf(query, 'format', FORMATS) ?? 'jsonl';
  const table = oneOf(query, 'table', TABLES) ?? 'pages';
  if (table !== 'pages' && !['jsonl', 'csv', 'parquet'].includes(format))
    throw refusal('BAD_PARAMETER', `table: ${table} comes only as jsonl, csv or parquet.`);
  const narrowing = FILTERS.find((name) => query.get(name));
  if (format === 'tables' && narrowing)
    throw refusal('BAD_PARAMETER', `${narrowing}: A data set is of the whole crawl. Choose another format.`);
  const since = query.get('since');
  const withText = oneOf(query, 'text', ['true', 'false']);
  return {
    format,
    table,
    filter: filterOf(query),
    sinceMs: since ? parseTime(since, Date.now()) : undefined,
    withText: withText === undefined ? format !== 'csv' : withText === 'true',
    choice: {},
    select: [],
    remove: [],
    fields: [],
    links: true,
    prune: false,
  };
}

let making = 0;

const exportFile: Route['answer'] = async ({ access }, { query }) => {
  const plan = planOf(query);
  const [ending, type] = FILES[plan.format];
  const download: Download = new Download(plan.table + ending, type, access.stream(chunksOf));
  async function* chunksOf(client: Client): AsyncIterable<Uint8Array> {
    const { bytesOf } = await import('./export-bytes.js');
    if (making >= MAX_EXPORTS)
      throw new ShoalError('BUSY', 'halted', `${making} other exports are under way. Try again once one has ended.`);
    const whole = client.withListeners(
      (shardId) => {
        throw lacking([shardId]);
      },
      () => download.damaged++,
    );
    making++;
    try {
      yield* bytesOf(whole, { ...plan, signal: download.leaving.signal });
    } finally {
      making--;
    }
  }
  return download;
};

const reportFile: Route['answer'] = async (served, request) => {
  const { reportHtml } = await import('../../answers/report/html.js');
  const report = (await LIST_ROUTES['GET /report']?.answer(served, request)) as Report & { missingShards?: string[] };
  if (report.missingShards) throw lacking(report.missingShards);
  const { site } = filterOf(request.query);
  const page = reportHtml(site === undefined ? report : { ...report, seeds: [site] });
  return new Download('report.html', 'text/html; charset=utf-8', [page]);
};

const FATE = {
  type: 'object',
  required: ['state'],
  properties: {
    state: { enum: ['unused', 'preparing', 'sending', 'done', 'failed', 'dropped'] },
    detail: text,
    damaged: { type: 'integer', minimum: 0 },
  },
};

// biome-ignore format: two lines a route read better than seven
export const EXPORT_ROUTES: Readonly<Record<string, Route>> = {
  'GET /export': { id: 'export', summary: 'Give a table or the pages as a file; a format that is a folder comes as a zip',
    query: ['table', 'format', 'text', ...FILTERS], reply: text, type: '*/*', answer: exportFile },
  'GET /report.html': { id: 'getReportFile', summary: 'Give the report as one page to share',
    query: ['site'], reply: text, type: 'text/html', answer: reportFile },
  'GET /downloads': { id: 'getDownload', summary: 'Say how far a download is, or why it failed',
    query: ['ticket'], reply: FATE, answer: async ({ tickets }, { query }) => tickets.fateOf(query.get('ticket') as string) },
};
