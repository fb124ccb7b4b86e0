// The sites that a crawl has fetched from. Their names come from the hosts' rows.
import type { ShardPlace } from '../../../proto/generated/shoal/v1/catalog.js';
import { rangeOfKey, rangePrefix } from '../../../shards/model/keys.js';
import { rangeOf, siteOf } from '../../../src/web/url/site.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { type Paged, pageByKey, type Window, windowOf } from './paging.js';
import { filterOf, reading } from './reading.js';
import type { Route } from './route.js';
import { arrayOf, count, mapOf, object, orNull, text } from './schemas.js';
import { inSite, withLists } from './table-list.js';

// A small site does not wait for the tables of a large crawl. One with more URLs than this is counted in them.
export const MAX_READ_ROWS = 5000;

type Counts = Record<string, number>;
type Tally = Readonly<{ outcome: string; status: number | null; urls: number }>;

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

/** `undefined` where the tables are quicker. Those of a running crawl lag, so it is always counted here. */
async function countedInRange(client: Client, site: string): Promise<Tally[] | undefined> {
  let rowsLeft = (await client.status()).state === 'running' ? Infinity : MAX_READ_ROWS;
  const tallies = new Map<string, Tally>();
  for await (const { outcome, status = null } of client.pages({ ...EVERY_PAGE, site })) {
    if (--rowsLeft < 0) return undefined;
    const key = `${outcome} ${status}`;
    tallies.set(key, { outcome, status, urls: (tallies.get(key)?.urls ?? 0) + 1 });
  }
  return [...tallies.values()];
}

function listOfOne(site: string, tallies: readonly Tally[]) {
  const byOutcome: Counts = {};
  const byStatus: Counts = {};
  for (const { outcome, status, urls } of tallies) {
    byOutcome[outcome] = (byOutcome[outcome] ?? 0) + urls;
    if (status !== null) byStatus[status] = (byStatus[status] ?? 0) + urls;
  }
  return { items: [{ site, byOutcome, byStatus }], next: null };
}

const allSites = reading(async (client, query) => {
  const { items, next } = await pageOfSites(client, windowOf(query));
  return { items: items.map((site) => ({ site })), next };
});

const sites: Route['answer'] = async (served, request) => {
  const { site } = filterOf(request.query);
  if (site === undefined) return allSites(served, request);
  const small = await reading(async (client) => {
    const tallies = await countedInRange(client, site);
    return tallies ? listOfOne(site, tallies) : {};
  })(served, request);
  if ('items' in small) return small;
  const sql = `SELECT outcome, status, count(*) AS urls FROM urls WHERE ${inSite(site)} GROUP BY ALL`;
  return withLists(served, {}, async (tables) => listOfOne(site, await tables.all<Tally>(sql)));
};

const SITE = object({ site: text }, { byOutcome: mapOf(count), byStatus: mapOf(count) });

export const SITE_ROUTES: Readonly<Record<string, Route>> = {
  'GET /sites': {
    id: 'listSites',
    summary: 'List the sites that were fetched from, or give one `site` with its counts',
    query: ['site', 'cursor', 'limit'],
    reply: object({ items: arrayOf(SITE), next: orNull(text) }, { missingShards: arrayOf(text) }),
    answer: sites,
  },
};
