// What `shoal export` and `shoal report --html` write, as downloads.
import { parseTime } from '../../../src/base/units.js';
import { FORMATS, type Plan, TABLES } from '../../answers/export/plan.js';
import type { Client } from '../../client/client.js';
import { CSV_TYPE } from './csv-list.js';
import { refusal } from './problem.js';
import { filterOf } from './reading.js';
import { Download } from './reply.js';
import type { Route } from './route.js';
import { text } from './schemas.js';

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

async function* exported(client: Client, plan: Plan, signal: AbortSignal): AsyncIterable<Uint8Array> {
  yield* (await import('../../answers/export/bytes.js')).bytesOf(client, plan, signal);
}

async function* reportFile(client: Client): AsyncIterable<string> {
  const { reportOf } = await import('../../answers/report/report.js');
  const { reportHtml } = await import('../../answers/report/html.js');
  yield reportHtml(await reportOf(client));
}

export const EXPORT_ROUTES: Readonly<Record<string, Route>> = {
  'GET /export': {
    id: 'export',
    summary: 'Give a table or the pages as a file; a format that is a folder comes as a zip',
    query: ['table', 'format', 'text', ...FILTERS],
    reply: text,
    type: '*/*',
    async answer({ access }, { query }) {
      const plan = planOf(query);
      const [ending, type] = FILES[plan.format];
      const leaving = new AbortController();
      return new Download(
        plan.table + ending,
        type,
        access.stream((client) => exported(client, plan, leaving.signal)),
        () => leaving.abort(),
      );
    },
  },
  'GET /downloads': {
    id: 'getDownload',
    summary: 'Say whether a download has begun, or why it could not',
    query: ['ticket'],
    reply: { type: 'object', required: ['state'], properties: { state: text, detail: text } },
    answer: async ({ tickets }, { query }) => tickets.progressOf(query.get('ticket') as string),
  },
  'GET /report.html': {
    id: 'getReportFile',
    summary: 'Give the report as one page to share',
    reply: text,
    type: 'text/html',
    answer: async ({ access }) => new Download('report.html', 'text/html; charset=utf-8', access.stream(reportFile)),
  },
};
