// The routes that read a crawl. They lie beside the commands because each gives the JSON of one.

import type { Finding } from '../../../cluster/answers/check/check.js';
import { DEFAULT_LIMIT, MAX_LIMIT, type SearchResult, search } from '../../../cluster/answers/search/search.js';
import { isMoving } from '../../../cluster/catalog/moves.js';
import type { Client } from '../../../cluster/client/client.js';
import { pageJson, wholePageJson } from '../../../cluster/client/page-row.js';
import type { CrawlAccess } from '../../../cluster/serve/api/crawl-access.js';
import { Digest } from '../../../cluster/serve/api/digest.js';
import { checkPattern } from '../../../cluster/serve/api/guard.js';
import { pageOfHosts } from '../../../cluster/serve/api/hosts.js';
import { offsetOf, type Paged, pageByKey, pageByOffset, windowOf } from '../../../cluster/serve/api/paging.js';
import { refusal } from '../../../cluster/serve/api/problem.js';
import type { Asked, Handlers } from '../../../cluster/serve/api/server.js';
import type { Page, PageFilter, PageLink } from '../../../proto/generated/shoal/v1/reader.js';
import { recordKey } from '../../../shards/model/keys.js';
import { isoTime, parseTime } from '../../../src/base/units.js';
import { domOf } from '../../../src/net/render/copies.js';
import type { Address } from '../../../src/web/url/address.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import { captureToPrint, findPage, pageAt, urlsFor } from '../../options/find-page.js';
import { FILTER_FLAGS, pageFilterOf } from '../../options/page-filter.js';
import { bodyAs } from '../../print/body.js';
import { hostDuring, hostJson } from '../../print/host.js';
import { statusJson } from '../../print/status.js';
import { servedStatus } from './status.js';

// The findings of a check are held in memory. Past this many findings and pages that link to them, the list is cut.
const MAX_CHECK_ROWS = 200_000;

type Question<Answer> = (client: Client, query: URLSearchParams) => Promise<Answer>;

export function readingHandlers(access: CrawlAccess) {
  const report = new Digest(async (client) =>
    (await import('../../../cluster/answers/report/report.js')).reportOf(client),
  );
  const check = new Digest(findingsOf);
  const read =
    (question: Question<object>) =>
    ({ query }: Asked): Promise<object> =>
      access.read(async (client, missing) => {
        const answer = await question(client, query);
        return missing.size > 0 ? { ...answer, missingShards: [...missing] } : answer;
      });

  return {
    'GET /status': read(async (client) => statusJson(servedStatus(await client.status()))),
    'GET /ranges': read(async ({ catalog }) => {
      const { epoch, ranges } = await catalog.getMap({});
      return {
        epoch,
        ranges: ranges.map((range) => ({ holder: range.holder, target: range.target, moving: isMoving(range) })),
      };
    }),
    'GET /pages': read(async (client, query) => {
      const pages = client.pages(filterOf(query));
      return shown(await pageByKey(pages, windowOf(query).limit, ({ sortKey }) => sortKey), pageJson);
    }),
    'GET /page': read(async (client, query) => wholePageJson(await pageAskedFor(client, query))),
    'GET /page/links': read(async (client, query) => {
      const links: PageLink[] = [];
      for await (const link of client.links((await pageAskedFor(client, query)).url)) links.push(link);
      return pageByOffset(links, windowOf(query));
    }),
    'GET /page/text': read(textOf),
    'GET /hosts': read(async (client, query) => {
      const status = await client.status();
      return shown(await pageOfHosts(client, windowOf(query)), (host) => hostJson(hostDuring(status, host)));
    }),
    'GET /policies': read(async ({ catalog }, query) =>
      pageByOffset((await catalog.getSettings({})).policies, windowOf(query)),
    ),
    'GET /search': read(resultsOf),
    'GET /changes': read(async (client, query) => {
      const { changesOf } = await import('../../../cluster/answers/changes/changes.js');
      const diff = query.has('diff') && !/^(false|0|no|off)$/i.test(query.get('diff') ?? '');
      const changes = changesOf(client, { sinceMs: timeOf(query, 'since'), diff, filter: filterOf(query) });
      const urls = new UrlReader(await client.catalog.getSettings({}));
      return pageByKey(changes, windowOf(query).limit, ({ url }) => recordKey(urls.parse(url) as Address));
    }),
    'GET /check': read(async (client, query) => {
      const window = windowOf(query);
      const { findings, truncated } = await (window.after === undefined ? check.current(client) : check.last(client));
      return { ...pageByOffset(findings, window), truncated };
    }),
    'GET /report': read((client) => report.current(client)),
  } satisfies Handlers;
}

const shown = <Item>({ items, next }: Paged<Item>, toJson: (item: Item) => object): Paged<object> => ({
  items: items.map(toJson),
  next,
});

function needed(query: URLSearchParams, name: string): string {
  const value = query.get(name);
  if (!value) throw refusal('BAD_PARAMETER', `${name} is missing. Add ?${name}=… to the request.`);
  return value;
}

function timeOf(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  return text ? parseTime(text, Date.now()) : undefined;
}

function filterOf(query: URLSearchParams): PageFilter {
  const flags = Object.fromEntries(FILTER_FLAGS.map(({ name }) => [name, query.getAll(name).filter(Boolean)]));
  const filter = pageFilterOf(flags, (name, fault) => refusal('BAD_PARAMETER', `${name}: ${fault}`));
  [...filter.include, ...filter.exclude].forEach(checkPattern);
  return { ...filter, after: windowOf(query).after };
}

function pageAskedFor(client: Client, query: URLSearchParams): Promise<Page> {
  return findPage(client, urlsFor(needed(query, 'url')), () => 'GET /pages');
}

async function textOf(client: Client, query: URLSearchParams): Promise<object> {
  const atMs = timeOf(query, 'at');
  const page = await pageAt(client, await pageAskedFor(client, query), atMs);
  const capture = captureToPrint(page, atMs);
  const dom = domOf(page, capture);
  const text = await bodyAs(
    'text',
    dom ? { ...page, charset: 'utf-8' } : page,
    capture,
    client.body(dom ?? capture, page.url),
    {},
  );
  return { url: page.url, at: isoTime(capture.atMs), text };
}

/** While the crawl runs, an index that lags may answer; but "no page matches" is said only by one that has caught up. */
async function resultsOf(client: Client, query: URLSearchParams): Promise<Paged<SearchResult>> {
  const text = needed(query, 'q');
  const window = windowOf(query, DEFAULT_LIMIT);
  const limit = Math.min(offsetOf(window) + window.limit + 1, MAX_LIMIT);
  const isRunning = (await client.status()).state === 'running';
  const quick = isRunning ? await search(client, text, { limit, catchUp: 'background' }) : [];
  return pageByOffset(quick.length > 0 ? quick : await search(client, text, { limit }), window);
}

async function findingsOf(client: Client): Promise<{ findings: Finding[]; truncated: boolean }> {
  const { checkLinks } = await import('../../../cluster/answers/check/check.js');
  const findings: Finding[] = [];
  let rows = 0;
  for await (const finding of checkLinks(client)) {
    rows += 1 + finding.from.length;
    if (rows > MAX_CHECK_ROWS) return { findings, truncated: true };
    findings.push(finding);
  }
  return { findings, truncated: false };
}
