// The sites that a crawl has fetched from. Their names come from the hosts' rows, and their counts from their ranges.
import type { ShardPlace } from '../../../proto/generated/shoal/v1/catalog.js';
import { rangeOfKey, rangePrefix } from '../../../shards/model/keys.js';
import { rangeOf, siteOf } from '../../../src/web/url/site.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { type Paged, pageByKey, type Window, windowOf } from './paging.js';
import { filterOf, reading } from './reading.js';
import type { Route } from './route.js';
import { arrayOf, text } from './schemas.js';

type Counts = Record<string, number>;

const keyOf = (site: string): string => rangePrefix(rangeOf(site)) + site;

/** In the order of their ranges, so that a page costs the same in a crawl of any number of sites. */
async function pageOfSites(client: Client, { after = '', limit }: Window): Promise<Paged<string>> {
  const fanOut = await client.fanOut();
  const { timeoutMs } = await client.catalog.getSettings({});
  const query = { timeoutMs, after: after ? rangePrefix(rangeOfKey(after)) : undefined };
  async function sitesOn(shard: ShardPlace): Promise<Set<string>> {
    const sites = new Set<string>();
    let lastRange: number | undefined;
    for await (const { hosts } of fanOut.stream(shard, (reader) => reader.listHosts(query))) {
      for (const { host, pages } of hosts) {
        const site = siteOf(host);
        // Within a range hosts are in order, but their sites are not. So a range is read to its end.
        if (sites.size > limit && rangeOf(site) !== lastRange) return sites;
        lastRange = rangeOf(site);
        if (pages > 0 && keyOf(site) > after) sites.add(site);
      }
    }
    return sites;
  }
  const found = new Set((await Promise.all(fanOut.shards.map(sitesOn))).flatMap((sites) => [...sites]));
  fanOut.insistOnAny(fanOut.shards);
  return pageByKey(
    [...found].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)),
    limit,
    keyOf,
  );
}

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
  const { site } = filterOf(query);
  if (site !== undefined) return { items: [{ site, ...(await countsOf(client, site)) }], next: null };
  const { items, next } = await pageOfSites(client, windowOf(query));
  return { items: items.map((site) => ({ site })), next };
});

const counts = { type: 'object', additionalProperties: { type: 'integer' } };
const SITE = { type: 'object', required: ['site'], properties: { site: text, byOutcome: counts, byStatus: counts } };

export const SITE_ROUTES: Readonly<Record<string, Route>> = {
  'GET /sites': {
    id: 'listSites',
    summary: 'List the sites that were fetched from, or give one `site` with its counts',
    query: ['site', 'cursor', 'limit'],
    reply: {
      type: 'object',
      required: ['items', 'next'],
      properties: { items: arrayOf(SITE), next: { type: ['string', 'null'] }, missingShards: arrayOf(text) },
    },
    answer: sites,
  },
};
