// The sites that a crawl has fetched from. Their names come from the hosts' rows.
import type { ShardPlace } from '../../../proto/generated/shoal/v1/catalog.js';
import { rangeOfKey, rangePrefix } from '../../../shards/model/keys.js';
import { rangeOf, siteOf } from '../../../src/web/url/site.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';
import { type Paged, pageByKey, type Window, windowOf } from './paging.js';
import { filterOf, reading } from './reading.js';
import type { Route, Served } from './route.js';
import { arrayOf, count, mapOf, object, orNull, text } from './schemas.js';
import { inSite, withLists } from './table-list.js';

// A site with fewer URLs is counted before the tables would be open.
const TABLES_FROM_ROW = 2000;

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

/** Row by row, until the tables overtake it: they are far quicker once they are stored, and far slower before. */
async function countSite(served: Served, client: Client, site: string): Promise<object> {
  // The tables of a running crawl lag.
  const tablesFromRow = (await client.status()).state === 'running' ? Infinity : TABLES_FROM_ROW;
  const tallies = new Map<string, Tally>();
  let fromTables: object | undefined;
  let rows = 0;
  const overtake = (answer: object): void => {
    fromTables = answer;
  };
  for await (const { outcome, status = null } of client.pages({ ...EVERY_PAGE, site })) {
    if (fromTables) return fromTables;
    // Where the tables fail, the rows still answer.
    if (++rows === tablesFromRow) countInTables(served, site).then(overtake, () => {});
    const key = `${outcome} ${status}`;
    tallies.set(key, { outcome, status, urls: (tallies.get(key)?.urls ?? 0) + 1 });
  }
  return listOfOne(site, [...tallies.values()]);
}

export function countInTables(served: Served, site: string): Promise<object> {
  const sql = `SELECT outcome, status, count(*) AS urls FROM urls WHERE ${inSite(site)} GROUP BY ALL`;
  return withLists(served, {}, async (tables) => listOfOne(site, await tables.all<Tally>(sql)));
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

const sites: Route['answer'] = (served, request) =>
  reading(async (client, query) => {
    const { site } = filterOf(query);
    if (site !== undefined) return countSite(served, client, site);
    const { items, next } = await pageOfSites(client, windowOf(query));
    return { items: items.map((site) => ({ site })), next };
  })(served, request);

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
