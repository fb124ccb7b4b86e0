// Checks a `PageFilter`, and turns it into the rows to scan and a test for each of them.
import type { Page, PageFilter } from '../../proto/generated/shoal/v1/reader.js';
import { ShoalError } from '../../src/base/errors.js';
import { OUTCOMES } from '../../src/base/outcome.js';
import { END, keyAfter, type Store } from '../../src/ports/store.js';
import { UrlFilter } from '../../src/web/scope/patterns.js';
import type { Address } from '../../src/web/url/address.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import { hostRecordsPrefix, rangeOfKey, recordsPrefix, TRUTH_END, TRUTH_START } from '../model/keys.js';

const STATUS = /^[1-9](?:\d\d|xx)$/;

export const laterKey = (a: string, b: string): string => [a, b].sort()[1] as string;

/** The least key that a list may have. A client's `after` cannot lead it to rows that are no part of the crawl. */
export const startAfter = (after = ''): string => (after < TRUTH_START ? TRUTH_START : keyAfter(after));

/** A prefix for each range from `start` on. It skips from row to row, so a range that has none costs nothing. */
export async function* rangesFrom(store: Store, start: string, prefixOf: (range: number) => string) {
  for (let from = start; from < TRUTH_END; ) {
    const [first] = await store.scan(from, TRUTH_END, 1);
    if (!first) return;
    const prefix = prefixOf(rangeOfKey(first[0]));
    yield prefix;
    from = prefix + END;
  }
}

/** The root of each host named, which may be written as a URL or with a port. */
export function hostsOf(filter: PageFilter): Address[] {
  const urls = new UrlReader();
  return filter.hosts.map((host) => {
    const address = host.includes('*') ? undefined : urls.parse(host.includes('://') ? host : `http://${host}`);
    if (address) return address;
    throw badFilter(`"${host}" is not a host. Write one such as example.com, or match several with --include.`);
  });
}

/** The starts of the keys that can pass, in order. None means that any can. */
export function prefixesOf(filter: PageFilter): string[] {
  const hosts = [...new Set(hostsOf(filter).map(hostRecordsPrefix))].sort();
  return hosts.length === 0 && filter.site ? [recordsPrefix(rangeOf(filter.site))] : hosts;
}

/** Turns most records away by their JSON, which spares parsing them. What it lets by must still pass `pageTest`. */
export function rowTest({ outcomes, linksTo, withLinks }: PageFilter): (row: string) => boolean {
  const named = outcomes.map(checkedOutcome);
  // A record that names no outcome counts as queued, and one with a 202 may be read as it stood before that.
  const marks = named.includes('QUEUED') ? [] : named.map((outcome) => `"${outcome}"`);
  return (row) =>
    (!(linksTo && withLinks) || row.includes('"links":')) &&
    (marks.length === 0 || marks.some((mark) => row.includes(mark)) || row.includes('"status":202'));
}

/** Tests all but the hosts. */
export function pageTest(filter: PageFilter): (page: Pick<Page, 'url' | 'outcome' | 'status'>) => boolean {
  const outcomes = new Set(filter.outcomes.map(checkedOutcome));
  const statuses = new Set(filter.statuses.map(checkedStatus));
  const patterns = new UrlFilter(filter.include, filter.exclude);
  const hasPatterns = filter.include.length + filter.exclude.length > 0;
  const urls = new UrlReader();
  const hasStatus = (status: number | undefined): boolean =>
    status !== undefined && (statuses.has(String(status)) || statuses.has(`${Math.floor(status / 100)}xx`));

  return ({ url, outcome, status }) => {
    if (outcomes.size > 0 && !outcomes.has(outcome)) return false;
    if (statuses.size > 0 && !hasStatus(status)) return false;
    if (filter.site && siteOf(new URL(url).hostname) !== filter.site) return false;
    if (!hasPatterns) return true;
    const address = urls.parseStored(url);
    return address !== undefined && patterns.included(address) && patterns.excludedBy(address) === undefined;
  };
}

function checkedOutcome(written: string): string {
  const outcome = OUTCOMES.find((known) => known === written.toUpperCase());
  if (!outcome) throw badFilter(`"${written}" is not an outcome. Choose from ${OUTCOMES.join(', ')}.`);
  return outcome;
}

function checkedStatus(written: string): string {
  const status = written.toLowerCase();
  if (!STATUS.test(status))
    throw badFilter(`"${written}" is not a status. Write one such as 404, or a class such as 4xx.`);
  return status;
}

const badFilter = (message: string): ShoalError => new ShoalError('BAD_FILTER', 'input', message);
