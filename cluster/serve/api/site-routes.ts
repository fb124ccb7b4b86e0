// The sites that a crawl has fetched from. Their names come from the hosts' rows, and their counts from their ranges.
import { siteOf } from '../../../src/web/url/site.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { CachedAnswer } from './cached-answer.js';
import { pageByKey, windowOf } from './paging.js';
import { filterOf, reading } from './reading.js';
import type { Route } from './route.js';
import { arrayOf, text } from './schemas.js';

type Counts = Record<string, number>;

const names = new CachedAnswer(async (client) => {
  const sites = new Set<string>();
  for await (const { host, pages } of client.hosts()) if (pages > 0) sites.add(siteOf(host));
  return [...sites].sort();
});

async function countsOf(client: Client, site: string): Promise<{ byOutcome: Counts; byStatus: Counts }> {
  const byOutcome: Counts = {};
  const byStatus: Counts = {};
  for await (const { outcome, status } of client.pages({ ...EVERY_PAGE, site })) {
    byOutcome[outcome] = (byOutcome[outcome] ?? 0) + 1;
    if (status !== undefined) byStatus[status] = (byStatus[status] ?? 0) + 1;
  }
  return { byOutcome, byStatus };
}

const sites = reading(async (client, query) => {
  const { limit, after = '' } = windowOf(query);
  const { site: only } = filterOf(query);
  const all = only === undefined ? await names.current(client) : [only];
  const page = await pageByKey(
    all.filter((site) => site > after),
    limit,
    (site) => site,
  );
  const items = [];
  for (const site of page.items)
    items.push({ site, ...(query.get('counts') !== 'false' && (await countsOf(client, site))) });
  return { items, next: page.next };
});

const counts = { type: 'object', additionalProperties: { type: 'integer' } };
const SITE = { type: 'object', required: ['site'], properties: { site: text, byOutcome: counts, byStatus: counts } };

export const SITE_ROUTES: Readonly<Record<string, Route>> = {
  'GET /sites': {
    id: 'listSites',
    summary: 'List the sites that were fetched from, with their counts',
    query: ['site', 'counts', 'cursor', 'limit'],
    reply: {
      type: 'object',
      required: ['items', 'next'],
      properties: { items: arrayOf(SITE), next: { type: ['string', 'null'] }, missingShards: arrayOf(text) },
    },
    answer: sites,
  },
};
