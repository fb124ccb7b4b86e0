// Every route, once. Routing, the checks of a request and the OpenAPI document all follow from these rows.
import { EXPORT_ROUTES } from './export-routes.js';
import { HOSTS_CSV } from './hosts.js';
import { LIST_ROUTES } from './list-routes.js';
import { openApiDocument } from './openapi.js';
import * as read from './reading.js';
import { RECRAWL_ROUTES } from './recrawl-routes.js';
import type { Route } from './route.js';
import { listOf, ref, text } from './schemas.js';
import { SHARD_ROUTES } from './shard-routes.js';
import { SITE_ROUTES } from './site-routes.js';
import * as steer from './steering.js';
import { issueTicket } from './tickets.js';

const PAGED = ['cursor', 'limit'] as const;
const URL_FILTERS = ['site', 'host', 'include', 'exclude'] as const;

// biome-ignore format: two lines a route read better than seven
export const ROUTES: Readonly<Record<string, Route>> = {
  'POST /crawl': { id: 'crawl', summary: 'Add seeds and settings, and run the crawl',
    body: ref('CrawlOrder'), reply: ref('Added'), answer: steer.crawl },
  'POST /pause': { id: 'pause', summary: 'Start no more requests',
    reply: ref('Paused'), answer: steer.pause },
  'POST /resume': { id: 'resume', summary: 'Go on after a pause or an interruption',
    reply: ref('Paused'), answer: steer.resume },
  ...RECRAWL_ROUTES,
  'GET /policies': { id: 'listPolicies', summary: "List the hosts' policies",
    query: PAGED, reply: listOf('Policy'), answer: read.policies },
  'PUT /policies': { id: 'setPolicy', summary: 'Crawl, only read, or block a host',
    body: ref('Policy'), reply: ref('Policy'), answer: steer.setPolicy },
  'GET /status': { id: 'getStatus', summary: 'Show how far the crawl has come',
    reply: ref('Status'), answer: read.status },
  'GET /ranges': { id: 'getRanges', summary: 'Show which shard holds each range',
    reply: ref('Ranges'), answer: read.ranges },
  ...LIST_ROUTES,
  'GET /page': { id: 'getPage', summary: 'Show all that is known of one URL',
    query: ['url'], reply: ref('WholePage'), answer: read.page },
  'GET /page/links': { id: 'listLinks', summary: "List a page's links",
    query: ['url', 'format', ...PAGED], reply: listOf('Link'), answer: read.links,
    csv: { name: 'links', columns: ['from', 'to', 'kind', 'text', 'rel'] } },
  'GET /page/text': { id: 'getText', summary: "Give a page's main text",
    query: ['url', 'at'], reply: ref('Text'), answer: read.text },
  'GET /hosts': { id: 'listHosts', summary: 'List what was learned of each host, and why it waits',
    query: ['condition', 'site', 'sort', 'format', ...PAGED], reply: listOf('Host'), csv: HOSTS_CSV, answer: read.hosts },
  ...SHARD_ROUTES,
  'GET /search': { id: 'search', summary: "Search the pages' text",
    query: ['q', 'site', 'format', ...PAGED], reply: listOf('Result'), answer: read.results,
    csv: { name: 'search', columns: ['url', 'title', 'snippet', 'score'] } },
  'GET /changes': { id: 'listChanges', summary: 'List the pages that were added, changed, moved or gone',
    query: ['since', 'diff', ...URL_FILTERS, ...PAGED], reply: listOf('Change'), answer: read.changes },
  ...SITE_ROUTES,
  ...EXPORT_ROUTES,
  'POST /downloads': { id: 'allowDownload', summary: 'Give an address that stands for one GET, and needs no token',
    body: { type: 'object', required: ['path'], properties: { path: text } },
    reply: { type: 'object', required: ['url'], properties: { url: text } }, answer: issueTicket },
  'GET /healthz': { id: 'getHealth', summary: 'Say whether the crawl can be read',
    isOpen: true, reply: ref('Health'), answer: read.health },
  'GET /metrics': { id: 'getMetrics', summary: 'Give Prometheus metrics',
    isOpen: true, reply: text, type: 'text/plain', answer: read.metrics },
  'GET /openapi.json': { id: 'getOpenApi', summary: 'Give this document',
    isOpen: true, reply: { type: 'object' }, answer: async () => openApiDocument(ROUTES) },
};
