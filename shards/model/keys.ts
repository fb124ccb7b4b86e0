// The layout of a shard's store. Every value is JSON.
//
// Truth, which moves with its range (RRRR is the range, in four digits):
//   RRRRc<site>            the site's cookies
//   RRRRh<host>            the host: its seeds and its rest
//   RRRRl<host> <key>      a page's links
//   RRRRr<host> <origin>   the origin's robots.txt
//   RRRRu<host> <key>      the URL's record
// Derived from the truth, and so never sent:
//   bRRRR <site>                  a site's counts, for its budgets
//   j<row key>                    a page that waits for the browser
//   q<host> <lane><order> <key>   a host's queue
//   s<row key>                    a page whose links must be offered again, or a host to be judged again
//   w<time> <host>                the schedule of hosts
// The shard's own:
//   d<serial> <url>        a page that the library has yet to hand to its program
//   k<number>              its last commit
//   m                      its counters and marks
//   n                      the plan under which its records were last searched for pages to render
//   o<shard> <serial>      its outbox
//   t<number>              the records that a commit changed, for its tables
import type { Address } from '../../src/web/url/address.js';

/** Format 1 has sentences where 2 has coded reasons. A store takes the present format with its next commit. */
export const STORE_FORMAT = 2;

/** The same rows, but WARC files may be only in a bucket. A shoal that reads up to 2 would take those for lost. */
export const DROPPING_FORMAT = 3;

/** All that a host's keys are made of. */
export type HostRef = Pick<Address, 'range' | 'host'>;

const fourDigits = (range: number): string => String(range).padStart(4, '0');
const RANGE_PREFIXES = Array.from({ length: 1024 }, (_, range) => fourDigits(range));
export const rangePrefix = (range: number): string => RANGE_PREFIXES[range] ?? fourDigits(range);
export const TRUTH_START = '0';
export const TRUTH_END = ':';
const DIGIT_NINE = 0x39;

// One step names its host's rows dozens of times. The same string again is hashed once, and compared at a glance.
let lastHost = { range: -1, host: '', key: '' };
export function hostKey({ range, host }: HostRef): string {
  if (host !== lastHost.host || range !== lastHost.range)
    lastHost = { range, host, key: `${rangePrefix(range)}h${host}` };
  return lastHost.key;
}

let lastOrigin = { origin: '', key: '' };
export function robotsKey({ range, host, origin }: Address): string {
  if (origin !== lastOrigin.origin) lastOrigin = { origin, key: `${rangePrefix(range)}r${host} ${origin}` };
  return lastOrigin.key;
}

let lastSite = { site: '', key: '' };
export function cookiesKey({ range, site }: Pick<Address, 'range' | 'site'>): string {
  if (site !== lastSite.site) lastSite = { site, key: `${rangePrefix(range)}c${site}` };
  return lastSite.key;
}

export const recordsPrefix = (range: number): string => `${rangePrefix(range)}u`;
export const hostRecordsPrefix = (host: HostRef): string => `${recordsPrefix(host.range)}${host.host} `;
export const recordKey = (address: HostRef & Pick<Address, 'key'>): string => hostRecordsPrefix(address) + address.key;
export const linksKey = (recordKey: string): string => `${recordKey.slice(0, 4)}l${recordKey.slice(5)}`;

export const rangeOfKey = (key: string): number => Number(key.slice(0, 4));

const KINDS = { c: 'cookies', h: 'host', l: 'links', r: 'robots', u: 'record' } as const;
type Kind = (typeof KINDS)[keyof typeof KINDS];
const KIND_BY_LETTER = new Map<string | undefined, Kind>(Object.entries(KINDS));

/** Only a row of the truth has a kind. */
export const kindOfKey = (key: string): Kind | undefined =>
  key.charCodeAt(0) > DIGIT_NINE ? undefined : KIND_BY_LETTER.get(key[4]);

export const isSiteKey = (key: string): boolean => key[0] === SITE_PREFIX;

/** Undoes `recordKey`. */
export function splitRecordKey(key: string): HostRef & Pick<Address, 'key'> {
  const space = key.indexOf(' ');
  return { range: rangeOfKey(key), host: key.slice(5, space), key: key.slice(space + 1) };
}

/** A whole number, spelled so that it sorts as text. */
export const sortable = (value: number): string => Math.ceil(value).toString(36).padStart(9, '0');
export const fromSortable = (text: string): number => Number.parseInt(text.slice(0, 9), 36);

export const SITE_PREFIX = 'b';
export const HANDOVER_PREFIX = 'd';
export const COMMIT_PREFIX = 'k';
export const META_KEY = 'm';
export const RENDER_MARK_KEY = 'n';
export const RENDER_PREFIX = 'j';
export const OUTBOX_PREFIX = 'o';
export const QUEUE_PREFIX = 'q';
export const SPREAD_PREFIX = 's';
export const MARK_PREFIX = 't';
export const SCHEDULE_PREFIX = 'w';
