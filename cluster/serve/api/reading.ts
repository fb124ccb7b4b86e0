// The answers of the routes that read a crawl. Most are the JSON of a command.
import type { Page, PageFilter, PageLink } from '../../../proto/generated/shoal/v1/reader.js';
import { recordKey } from '../../../shards/model/keys.js';
import { isoTime, parseTime } from '../../../src/base/units.js';
import type { Address } from '../../../src/web/url/address.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import { DEFAULT_LIMIT, MAX_LIMIT, search } from '../../answers/search/search.js';
import { isMoving } from '../../catalog/moves.js';
import { bodyAs } from '../../client/body-text.js';
import type { Client } from '../../client/client.js';
import { captureAt, findPage, pageAt, urlsFor } from '../../client/find-page.js';
import { hostJson } from '../../client/hosts.js';
import { pageJson, wholePageJson } from '../../client/page-row.js';
import { statusJson } from '../../client/status.js';
import { readFilter } from '../../client/typed-filter.js';
import { METRICS_TYPE, metricsText } from '../../run/nodes/metrics.js';
import { checkPattern } from './guard.js';
import { pageOfHosts } from './hosts.js';
import { offsetOf, pageByKey, pageByOffset, windowOf } from './paging.js';
import { refusal } from './problem.js';
import { RawReply } from './reply.js';
import type { Route, Served } from './route.js';
import { servedStatus } from './served-status.js';

export function reading(question: (client: Client, query: URLSearchParams) => Promise<object>): Route['answer'] {
  return ({ access }, { query }) =>
    access.read(async (client, missing) => {
      const answer = await question(client, query);
      return missing.size > 0 ? { ...answer, missingShards: [...missing] } : answer;
    });
}

export const status = async (served: Served) => statusJson(await servedStatus(served));

export const ranges = reading(async ({ catalog }) => {
  const map = await catalog.getMap({});
  const ranges = map.ranges.map((range) => ({ holder: range.holder, target: range.target, moving: isMoving(range) }));
  return { epoch: map.epoch, ranges };
});

export const pages = reading(async (client, query) => {
  const { items, next } = await pageByKey(client.pages(filterOf(query)), windowOf(query).limit, (page) => page.sortKey);
  return { items: items.map(pageJson), next };
});

export const page = reading(async (client, query) => wholePageJson(await pageAskedFor(client, query)));

export const links = reading(async (client, query) => {
  const links: PageLink[] = [];
  for await (const link of client.links((await pageAskedFor(client, query)).url)) links.push(link);
  return pageByOffset(links, windowOf(query));
});

export const text = reading(async (client, query) => {
  const atMs = timeOf(query, 'at');
  const page = await pageAt(client, await pageAskedFor(client, query), atMs);
  const capture = captureAt(page, atMs);
  return { url: page.url, at: isoTime(capture.atMs), text: await bodyAs(client, 'text', page, capture) };
});

export const hosts = reading(async (client, query) => {
  const { items, next } = await pageOfHosts(client, query);
  return { items: items.map(hostJson), next };
});

export const policies = reading(async ({ catalog }, query) =>
  pageByOffset((await catalog.getSettings({})).policies, windowOf(query)),
);

/** While the crawl runs, an index that lags may answer; but "no page matches" is said only by one that has caught up. */
export const results = reading(async (client, query) => {
  const words = query.get('q') as string;
  const window = windowOf(query, DEFAULT_LIMIT);
  const limit = Math.min(offsetOf(window) + window.limit + 1, MAX_LIMIT);
  const asked = { limit, site: filterOf(query).site, among: MAX_LIMIT };
  const isRunning = (await client.status()).state === 'running';
  const quick = isRunning ? await search(client, words, { ...asked, catchUp: 'background' }) : [];
  return pageByOffset(quick.length > 0 ? quick : await search(client, words, asked), window);
});

export const changes = reading(async (client, query) => {
  const { changesOf } = await import('../../answers/changes/changes.js');
  const diff = query.has('diff') && !/^(false|0|no|off)$/i.test(query.get('diff') ?? '');
  const changes = changesOf(client, { sinceMs: timeOf(query, 'since'), diff, filter: filterOf(query) });
  const urls = new UrlReader(await client.catalog.getSettings({}));
  return pageByKey(changes, windowOf(query).limit, ({ url }) => recordKey(urls.parseStored(url) as Address));
});

export const health = (served: Served) => servedStatus(served).then(() => ({ status: 'ok' }));

/** The server's own figures matter most when the crawl does not answer. */
export async function metrics(served: Served): Promise<RawReply> {
  const status = await servedStatus(served).catch(() => undefined);
  return new RawReply(METRICS_TYPE, await metricsText(served.registry, { status }));
}

function timeOf(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  return text ? parseTime(text, Date.now()) : undefined;
}

export function filterOf(query: URLSearchParams): PageFilter {
  const valuesOf = (name: string): string[] => query.getAll(name).filter(Boolean);
  const filter = readFilter(valuesOf, (name, fault) => refusal('BAD_PARAMETER', `${name}: ${fault}`));
  [...filter.include, ...filter.exclude].forEach(checkPattern);
  return { ...filter, after: windowOf(query).after };
}

const pageAskedFor = (client: Client, query: URLSearchParams): Promise<Page> =>
  findPage(client, urlsFor(query.get('url') as string), 'GET /pages');
