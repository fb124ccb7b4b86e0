// One page of a crawl's hosts, filtered and sorted. However many there are, only about two pages are held.
import { rangePrefix } from '../../../shards/model/keys.js';
import { hostSortKey } from '../../../shards/reader/hosts.js';
import { orUndefined } from '../../../src/base/errors.js';
import { rangeOf, siteOf } from '../../../src/web/url/site.js';
import type { Client } from '../../client/client.js';
import { faultsOf, HOST_CONDITIONS, hostShower, type ShownHost } from '../../client/hosts.js';
import { siteNamed } from '../../client/typed-filter.js';
import { type Paged, pageByKey, windowOf } from './paging.js';
import { refusal } from './problem.js';

export const HOSTS_CSV = {
  name: 'hosts',
  columns: 'host condition reason waitsFor since nextAt pages queued responseMs timeoutMs'.split(' '),
};

/** A host that lacks the figure comes last, in either direction. */
const SORTS: Readonly<Record<string, (host: ShownHost) => string | number | undefined>> = {
  host: ({ host }) => host,
  condition: ({ condition }) => condition,
  since: ({ sinceMs }) => sinceMs,
  pages: ({ pages }) => pages,
  queued: ({ queued }) => queued,
  responseMs: ({ responseMs }) => responseMs,
  faults: faultsOf,
};

type Place = readonly [value: string | number | null, rowKey: string];
type Order = Readonly<{ placeOf(host: ShownHost): Place; compare(a: Place, b: Place): number }>;

export async function pageOfHosts(client: Client, query: URLSearchParams): Promise<Paged<ShownHost>> {
  const { after, limit } = windowOf(query);
  const sort = query.get('sort') || undefined;
  const { placeOf, compare } = orderOf(sort);
  const start = after === undefined ? undefined : placeIn(after);
  const typedSite = query.get('site');
  const site = typedSite ? siteNamed(typedSite, (fault) => refusal('BAD_PARAMETER', `site: ${fault}`)) : undefined;
  const passes = hostTest(query, site);
  // All hosts of a site are in one range.
  const range = site && rangePrefix(rangeOf(site));
  const [fanOut, show, { timeoutMs }] = await Promise.all([
    client.fanOut(),
    hostShower(client),
    client.catalog.getSettings({}),
  ]);

  // While a range moves, two shards may have a row of one host.
  let best = new Map<string, ShownHost>();
  // Unsorted, the list has the order of the rows, so a shard need be read only from the cursor to the page's end.
  const asked = { timeoutMs, after: (sort ? undefined : start?.[1]) ?? range };
  for (const shard of fanOut.shards) {
    let count = 0;
    for await (const batch of fanOut.stream(shard, (reader) => reader.listHosts(asked))) {
      const hosts = batch.hosts
        .map(show)
        .filter((host) => passes(host) && (!start || compare(placeOf(host), start) > 0));
      for (const host of hosts) best.set(host.host, host);
      if (best.size > 2 * limit) best = new Map(firstOf(best).map((host) => [host.host, host]));
      count += hosts.length;
      const last = batch.hosts.at(-1);
      if ((!sort && count > limit) || (range && last && !hostSortKey(last.host).startsWith(range))) break;
    }
  }
  fanOut.insistOnAny(fanOut.shards);
  return pageByKey(firstOf(best), limit, (host) => JSON.stringify(placeOf(host)));

  function firstOf(hosts: Map<string, ShownHost>): ShownHost[] {
    const placed = [...hosts.values()].map((host) => ({ host, place: placeOf(host) }));
    placed.sort((a, b) => compare(a.place, b.place));
    return placed.slice(0, limit + 1).map(({ host }) => host);
  }
}

function orderOf(sort = ''): Order {
  const field = sort.replace(/^-/, '');
  if (sort && !Object.hasOwn(SORTS, field))
    throw refusal('BAD_PARAMETER', `sort: Give one of ${Object.keys(SORTS).join(', ')}, with or without - before it.`);
  const sign = sort.startsWith('-') ? -1 : 1;
  const rising = (a: string | number, b: string | number): number => Number(a > b) - Number(a < b);
  return {
    placeOf: (host) => [SORTS[field]?.(host) ?? null, hostSortKey(host.host)],
    compare: ([a, aKey], [b, bKey]) =>
      (a === null || b === null ? Number(a === null) - Number(b === null) : sign * rising(a, b)) || rising(aKey, bKey),
  };
}

function placeIn(position: string): Place {
  const place: unknown = orUndefined(() => JSON.parse(position));
  if (Array.isArray(place) && typeof place[1] === 'string') return [place[0], place[1]];
  throw refusal('BAD_CURSOR', 'That is no cursor of this list. Pass `next` on as it came.');
}

function hostTest(query: URLSearchParams, site: string | undefined): (host: ShownHost) => boolean {
  const wanted = query.getAll('condition').flatMap((text) => text.split(',').filter(Boolean));
  if (wanted.some((each) => !HOST_CONDITIONS.includes(each)))
    throw refusal('BAD_PARAMETER', `condition: Choose from ${HOST_CONDITIONS.join(', ')}.`);
  return ({ host, condition }) =>
    (!site || siteOf(host) === site) && (wanted.length === 0 || wanted.includes(condition));
}
