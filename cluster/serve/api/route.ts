// What a route is. To add one, write a row in routes.ts.
import type { Registry } from 'prom-client';
import { didYouMean } from '../../../src/text/nearest.js';
import type { CrawlAccess } from './crawl-access.js';
import type { CsvList } from './csv-list.js';
import { MAX_LIMIT } from './paging.js';
import { refusal } from './problem.js';
import type { Runner } from './runner.js';
import type { Schedule } from './schedule.js';
import { arrayOf, flag, text } from './schemas.js';
import type { Tickets } from './tickets.js';

const several = arrayOf(text);
// biome-ignore format: a table
export const PARAMETERS = {
  cursor: { schema: text, description: 'The `next` of the page before.' },
  limit: { schema: { type: 'integer', minimum: 1, maximum: MAX_LIMIT }, description: 'Items a page (default: 100; for a search, 10).' },
  format: { schema: text, description: '`csv` gives the whole list, as a file.' },
  site: { schema: text, description: 'Only this site: a registrable domain with its subdomains, or an address.' },
  sort: { schema: text, description: 'A field of the items; with `-` before it, the greatest first.' },
  url: { schema: text, required: true, description: 'A URL that the crawl has seen.' },
  q: { schema: text, required: true, description: 'Words, AND, OR, NOT, "phrases", (brackets), prefix* and site:HOST.' },
  at: { schema: text, description: 'The last copy at or before a date or a duration ago (default: the latest).' },
  since: { schema: text, description: 'A date or a duration ago (default: the start of the latest recrawl).' },
  diff: { schema: flag, description: 'Adds how the main text differs.' },
  change: { schema: text, description: 'added, changed, moved, gone or unchecked.' },
  outcome: { schema: several, description: 'Outcomes, such as FETCHED.' },
  status: { schema: several, description: 'HTTP statuses or their classes, such as 404 or 5xx.' },
  host: { schema: several, description: 'Host names.' },
  include: { schema: several, description: 'Only URLs that match a glob.' },
  exclude: { schema: several, description: 'No URLs that match a glob; wins over include.' },
};

/** Without a `runner`, somebody else runs the crawl. `allowNet` is what the operator has opened. */
export type Served = Readonly<{
  access: CrawlAccess;
  runner?: Runner;
  schedule?: Schedule;
  allowNet: readonly string[];
  registry: Registry;
  tickets: Tickets;
}>;
export type ApiRequest = Readonly<{ query: URLSearchParams; body: Record<string, unknown> }>;

export type Route = Readonly<{
  id: string;
  summary: string;
  query?: readonly (keyof typeof PARAMETERS)[];
  body?: object;
  reply: object;
  type?: string;
  /** For a list that takes `format`. */
  csv?: CsvList;
  /** It needs no token. */
  isOpen?: boolean;
  /** Resolves with what is sent as JSON, a `RawReply` or a `Download`. */
  answer(served: Served, request: ApiRequest): Promise<object>;
}>;

export function checkQuery({ query: known = [] }: Route, path: string, query: URLSearchParams): void {
  const stray = [...query.keys()].find((key) => !known.some((name) => name === key))?.slice(0, 100);
  if (stray !== undefined) {
    const hint = didYouMean(stray, known) || ` It takes ${known.join(', ') || 'none'}.`;
    throw refusal('BAD_PARAMETER', `"${stray}" is no parameter of ${path}.${hint}`);
  }
  const missing = known.find((name) => 'required' in PARAMETERS[name] && !query.get(name));
  if (missing) throw refusal('BAD_PARAMETER', `${missing} is missing. Add ?${missing}=… to the request.`);
}
