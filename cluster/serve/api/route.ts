// What a route is. To add one, write a row in routes.ts.
import type { Registry } from 'prom-client';
import { didYouMean } from '../../../src/text/nearest.js';
import type { Crawls } from './crawls.js';
import type { CsvList } from './csv-list.js';
import { MAX_LIMIT } from './paging.js';
import { refusal } from './problem.js';
import { arrayOf, flag, text } from './schemas.js';
import type { ServedCrawl } from './served-crawl.js';
import type { Tickets } from './tickets.js';

const several = arrayOf(text);
// biome-ignore format: a table
export const PARAMETERS = {
  cursor: { schema: text, description: 'The `next` of the page before.' },
  limit: { schema: { type: 'integer', minimum: 1, maximum: MAX_LIMIT }, description: 'Items a page (default: 100; for a search, 10).' },
  format: { schema: text, description: 'For a list, `csv` gives all of it, as a file. For an export, any format of `shoal export`.' },
  site: { schema: text, description: 'Only this site: a registrable domain with its subdomains, or an address.' },
  sort: { schema: text, description: 'A field of the items; with `-` before it, the greatest first.' },
  url: { schema: text, required: true, description: 'A URL that the crawl has seen.' },
  q: { schema: text, required: true, description: 'Words, AND, OR, NOT, "phrases", (brackets), prefix* and site:HOST.' },
  at: { schema: text, description: 'The last copy at or before a date or a duration ago (default: the latest).' },
  since: { schema: text, description: 'A date or a duration ago (default: the start of the latest recrawl).' },
  diff: { schema: flag, description: 'Adds how the main text differs.' },
  ticket: { schema: text, required: true, description: 'The `url` that POST /downloads gave.' },
  table: { schema: text, description: 'pages (the default), links, issues or sections.' },
  text: { schema: flag, description: "Adds each page's main text (default: on, but for csv)." },
  change: { schema: text, description: 'added, changed, moved, gone or unchecked.' },
  outcome: { schema: several, description: 'Outcomes, such as FETCHED.' },
  status: { schema: several, description: 'HTTP statuses or their classes, such as 404 or 5xx.' },
  condition: { schema: several, description: 'Conditions of a host, such as parked; several may be parted by commas.' },
  host: { schema: several, description: 'Host names.' },
  include: { schema: several, description: 'Only URLs that match a glob.' },
  contains: { schema: text, description: 'Only items with this text in their URL or their words, in any case.' },
  type: { schema: several, description: 'Media types, such as text/html.' },
  depth: { schema: several, description: 'Numbers of links from a seed.' },
  verdict: { schema: several, description: 'Verdicts, such as broken.' },
  sources: { schema: { type: 'integer', minimum: 1, maximum: 1000 }, description: 'The most pages in each `from`.' },
  kind: { schema: several, description: 'Kinds of issue, such as missing-title.' },
  severity: { schema: several, description: 'error, warning or notice.' },
  domain: { schema: text, required: true, description: 'A domain, as GET /domains spells it.' },
  page: { schema: text, description: 'Only the issues of this URL, as the crawl spells it.' },
  exclude: { schema: several, description: 'No URLs that match a glob; wins over include.' },
};

/** What all crawls share. `allowNet` is what the operator has opened. */
export type Shared = Readonly<{ crawls: Crawls; allowNet: readonly string[]; registry: Registry; tickets: Tickets }>;
/** That, and the crawl that a request is for. */
export type Served = Shared & ServedCrawl;
export type ApiRequest = Readonly<{ query: URLSearchParams; body: Record<string, unknown> }>;

export type Route = Readonly<{
  id: string;
  summary: string;
  query?: readonly (keyof typeof PARAMETERS)[];
  body?: object;
  isBodyOptional?: boolean;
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
