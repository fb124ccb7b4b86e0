// Every route, once. The server's checks and the OpenAPI document both come from these rows.
import { VERSION } from '../../../src/base/version.js';
import { MAX_LIMIT } from './paging.js';
import { arrayOf, flag, listOf, ref, SCHEMAS, text } from './schemas.js';
import type { Contract } from './server.js';

const several = arrayOf(text);
// biome-ignore format: a table
const PARAMETERS = {
  cursor: { schema: text, description: 'The `next` of the page before.' },
  limit: { schema: { type: 'integer', minimum: 1, maximum: MAX_LIMIT }, description: 'Items a page (default: 100; for a search, 10).' },
  url: { schema: text, required: true, description: 'A URL that the crawl has seen.' },
  q: { schema: text, required: true, description: 'Words, AND, OR, NOT, "phrases", (brackets), prefix* and site:HOST.' },
  at: { schema: text, description: 'The last copy at or before a date or a duration ago (default: the latest).' },
  since: { schema: text, description: 'A date or a duration ago (default: the start of the latest recrawl).' },
  diff: { schema: flag, description: 'Adds how the main text differs.' },
  outcome: { schema: several, description: 'Outcomes, such as FETCHED.' },
  status: { schema: several, description: 'HTTP statuses or their classes, such as 404 or 5xx.' },
  host: { schema: several, description: 'Host names.' },
  include: { schema: several, description: 'Only URLs that match a glob.' },
  exclude: { schema: several, description: 'No URLs that match a glob; wins over include.' },
};

type Route = Contract &
  Readonly<{ summary: string; query?: readonly (keyof typeof PARAMETERS)[]; reply: object; type?: string }>;

const PAGED = ['cursor', 'limit'] as const;
const PLACES = ['host', 'include', 'exclude'] as const;

// biome-ignore format: two lines a route read better than six
export const ROUTES = {
  'POST /crawl': { id: 'crawl', summary: 'Add seeds and settings, and run the crawl',
    body: ref('CrawlOrder'), reply: ref('Added') },
  'POST /pause': { id: 'pause', summary: 'Start no more requests', reply: ref('Paused') },
  'POST /resume': { id: 'resume', summary: 'Go on after a pause or an interruption', reply: ref('Paused') },
  'GET /policies': { id: 'listPolicies', summary: "List the hosts' policies", query: PAGED, reply: listOf('Policy') },
  'PUT /policies': { id: 'setPolicy', summary: 'Crawl, only read, or block a host',
    body: ref('Policy'), reply: ref('Policy') },
  'GET /status': { id: 'getStatus', summary: 'Show how far the crawl has come', reply: ref('Status') },
  'GET /ranges': { id: 'getRanges', summary: 'Show which shard holds each range', reply: ref('Ranges') },
  'GET /pages': { id: 'listPages', summary: 'List every URL seen, and what became of it',
    query: ['outcome', 'status', ...PLACES, ...PAGED], reply: listOf('Page') },
  'GET /page': { id: 'getPage', summary: 'Show all that is known of one URL', query: ['url'], reply: ref('WholePage') },
  'GET /page/links': { id: 'listLinks', summary: "List a page's links",
    query: ['url', ...PAGED], reply: listOf('Link') },
  'GET /page/text': { id: 'getText', summary: "Give a page's main text", query: ['url', 'at'], reply: ref('Text') },
  'GET /hosts': { id: 'listHosts', summary: 'List what was learned of each host, and why it waits',
    query: PAGED, reply: listOf('Host') },
  'GET /search': { id: 'search', summary: "Search the pages' text", query: ['q', ...PAGED], reply: listOf('Result') },
  'GET /changes': { id: 'listChanges', summary: 'List the pages that were added, changed or gone',
    query: ['since', 'diff', ...PLACES, ...PAGED], reply: listOf('Change') },
  'GET /check': { id: 'checkLinks', summary: 'List the broken links, with no new request',
    query: PAGED, reply: listOf('Finding', { truncated: flag }) },
  'GET /report': { id: 'getReport', summary: 'Sum up the crawl, and audit the site', reply: ref('Report') },
  'GET /healthz': { id: 'getHealth', summary: 'Say whether the crawl can be read', isOpen: true, reply: ref('Health') },
  'GET /metrics': { id: 'getMetrics', summary: 'Give Prometheus metrics', isOpen: true, reply: text, type: 'text/plain' },
  'GET /openapi.json': { id: 'getOpenApi', summary: 'Give this document', isOpen: true, reply: { type: 'object' } },
} as const satisfies Record<string, Route>;

export type RouteName = keyof typeof ROUTES;

export function openApiDocument(): object {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries(ROUTES)) {
    const [method = '', path = ''] = name.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'shoal', version: VERSION, description: 'Start, steer and read a crawl.' },
    security: [{ token: [] }],
    paths,
    components: { schemas: SCHEMAS, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf({ id, summary, query = [], body, reply, isOpen, type = 'application/json' }: Route): object {
  return {
    operationId: id,
    summary,
    security: isOpen ? [] : undefined,
    parameters: query.map((name) => ({ name, in: 'query', ...PARAMETERS[name as keyof typeof PARAMETERS] })),
    requestBody: body && { required: true, content: { 'application/json': { schema: body } } },
    responses: {
      200: { description: 'Done.', content: { [type]: { schema: reply } } },
      default: {
        description: 'Refused, or failed.',
        content: { 'application/problem+json': { schema: ref('Problem') } },
      },
    },
  };
}
