// A site's counts, for its budgets. They are derived from its records and hosts, and so are never sent with a range.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import type { HostRow } from '../model/host-row.js';
import { rangePrefix, SITE_PREFIX } from '../model/keys.js';
import { leadingClaim, type UrlRecord } from '../model/record.js';
import type { SiteCounts } from '../policy/budget.js';
import { type Suspicion, suspicionOf } from '../policy/suspects.js';
import { isRefused } from './derive.js';

// Finding a host's site walks the list of public suffixes, and a transaction asks several times. The cache is small,
// so that its entries die young.
const siteKeys = new BoundedCache<string, string>(1024);

export function siteKey(host: string): string {
  let key = siteKeys.get(host);
  if (key === undefined) {
    const site = siteOf(host);
    key = `${SITE_PREFIX}${rangePrefix(rangeOf(site))} ${site}`;
    siteKeys.set(host, key);
  }
  return key;
}

export const isTaken = (record: UrlRecord | undefined): record is UrlRecord =>
  record !== undefined && !isRefused(record);

export const suspicionOfRecord = (record: UrlRecord): Suspicion | undefined =>
  suspicionOf(record.url, leadingClaim(record));

/** Whether the host counts against --max-hosts-per-site. */
export const isInUse = ({ pages, lanes }: Readonly<HostRow>): boolean =>
  pages > 0 || lanes.page !== undefined || lanes.later !== undefined;

/** Brings `site` up to date in place. */
export function recount(site: SiteCounts, before: UrlRecord | undefined, after: UrlRecord | undefined): void {
  add(site, 'pages', Number(after?.counted ?? false) - Number(before?.counted ?? false));
  if (isTaken(before) && isTaken(after) && before.url === after.url && before.claims[0] === after.claims[0]) return;
  if (isTaken(before)) count(site, before, -1);
  if (isTaken(after)) count(site, after, 1);
}

function count(site: SiteCounts, record: UrlRecord, step: 1 | -1): void {
  add(site, 'urls', step);
  const suspicion = suspicionOfRecord(record);
  if (suspicion) add(site, suspicion, step);
}

export function add(site: SiteCounts, name: keyof SiteCounts, step: number): void {
  if (step !== 0) site[name] = (site[name] ?? 0) + step;
}
