// A URL's record is the only truth about it. Queue entries and counters are derived from it, in `derive.ts`.
// Records are never changed in place: the write buffer and its cache share them.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import type { ChainFault, Claim, Listed } from '../../proto/generated/shoal/v1/shard.js';
import type { Outcome } from '../../src/base/outcome.js';
import type { LinkRow } from '../../src/content/links/link.js';
import type { Timings } from '../../src/ports/fetcher.js';
import type { Reason } from '../../src/reasons/reason.js';
import type { Original } from '../../src/warc/records.js';
import type { Family } from '../../src/web/http/family.js';
import type { Format } from '../../src/web/sitemap/listing.js';
import type { RouteStyle } from '../../src/web/url/route.js';
import type { CacheFacts } from './cache-headers.js';
import type { Evidence } from './change-rate.js';

export type UrlRecord = Readonly<{
  url: string;
  /** Why it is wanted, the best first. Never empty. */
  claims: readonly Claim[];
  /** Its place in the order of arrival. */
  arrival: number;
  /** What the pages that link to it have given it, under --order importance. */
  cash?: number;
  /** What is to be done, or why nothing is. Absent where `result` says it all. */
  verdict?: Verdict;
  result?: Result;
  /** The attempts that failed in a way that may pass. */
  retry?: Readonly<{ attempts: number; atMs: number; reason: Reason }>;
  captures?: readonly Capture[];
  chainFault?: ChainFault;
  /** What sitemaps and feeds say of it. Absent where none lists it. */
  listed?: Listed;
  /** A redirect that comes back to its start is asked for once more, since a cookie may have ended the loop.
   * So is an inferred redirect that is in doubt. */
  askAgain?: 'due' | 'done';
  /** Its stored links have yet to be offered under its present claims. */
  unspread?: true;
  /** Its page is among those that --max-pages and --max-pages-per-host count. */
  counted?: true;
  checked?: Checked;
  /** When a page that uses this stylesheet or script was last found to have changed. */
  userChangedAtMs?: number;
}>;

/** The last time that a recrawl asked for it. */
export type Checked = Readonly<{
  pass: number;
  atMs: number;
  evidence?: Evidence;
  /** What sitemaps said of it then. */
  lastmodMs?: number;
  /** The checks that have failed in a row. `result` is the last answer before them. */
  failing?: Readonly<{ checks: number; sinceMs: number; reason: Reason }>;
  /** Those of them whose answer looked like a glitch. */
  doubted?: Readonly<{ checks: number; sinceMs: number }>;
}>;

/** A host's queues. Assets go first and are not counted as pages; `later` is ordered by time. */
export const LANES = ['asset', 'later', 'page'] as const;
export type Lane = (typeof LANES)[number];

export type Refusal = Readonly<{ outcome: Exclude<Outcome, 'QUEUED'>; reason: Reason }>;
/** With `again`, the record has its answer, and is shown with that, or with `shown`, until the next is in. */
export type Verdict =
  Refusal | Readonly<{ outcome: 'QUEUED'; lane: Lane; order: string; again?: true; shown?: Refusal }>;

/** What came of asking. */
export type Result = Readonly<{
  outcome: Exclude<Outcome, 'QUEUED'>;
  reason?: Reason;
  /** The range's generation, then the shard's sequence. The later of two results wins; clocks have no say. */
  stamp: readonly [generation: number, sequence: number];
  atMs: number;
  attempts: number;
  timings?: Timings;
  address?: string;
  status?: number;
  /** The WARC file that has the response. */
  file?: string;
  /** The id of that WARC record or, where it is a revisit, the record that has the body. */
  warc?: string | Original;
  cache?: CacheFacts;
  type?: string;
  family?: Family;
  charset?: string;
  title?: string;
  /** Content coding undone. */
  bytes?: number;
  /** The --max-size that cut it. */
  cutAtBytes?: number;
  truncated?: true;
  redirectTo?: string;
  /** The URL whose WARC record has the same body. */
  duplicateOf?: string;
  /** The redirect follows from its origin's habit, and no request was made. */
  inferred?: true;
  /** Set for a sitemap or a feed. */
  listing?: Format;
  /** It has a script and little text. */
  mayBeShell?: true;
  /** What --render made of the capture of that time. With neither DOM nor fault, it needed no browser. */
  rendered?: Readonly<{ ofMs: number; dom?: Capture; fault?: string; note?: Reason }>;
  /** A digest of the --follow-json paths that it was read with. */
  jsonPaths?: string;
  /** What the plugin extracted, as JSON. */
  data?: string;
  setCookie?: true;
  noindex?: true;
  nofollow?: true;
  /** How many links are stored for it. */
  links?: number;
}>;

/** A page's links as written, in one row. They are resolved again when they are needed. `routes` is set for a DOM's. */
export type StoredLinks = Readonly<{ base?: string; links: readonly LinkRow[]; routes?: RouteStyle }>;

/** The same as `{ ...row, ...changes }`, which V8 makes several times slower where the changes add a field. */
export const revised = <Row extends object>(row: Row, changes: Partial<Row>): Row => Object.assign({}, row, changes);

/** As `Object.assign`, but skips undefined values. V8 turns an object that is given twenty fields into a slow hash table. */
export function assignDefined<Row extends object, More extends object>(row: Row, more: More): Row & More {
  const joined: Partial<More> = row;
  for (const name in more) if (more[name] !== undefined) joined[name] = more[name];
  return row as Row & More;
}

export const isAskedAgain = ({ verdict }: UrlRecord): boolean =>
  verdict?.outcome === 'QUEUED' && verdict.again === true;

const shownVerdict = ({ verdict }: UrlRecord): Verdict | undefined =>
  verdict?.outcome === 'QUEUED' && verdict.again ? verdict.shown : verdict;

export function outcomeOf(record: UrlRecord): Outcome {
  return shownVerdict(record)?.outcome ?? record.result?.outcome ?? 'QUEUED';
}

export function reasonOf(record: UrlRecord): Reason | undefined {
  const verdict = shownVerdict(record);
  if (verdict === undefined) {
    const failing = record.checked?.failing;
    if (failing) return ['recheck-failed', failing.reason, failing.sinceMs];
    const { fault, note } = record.result?.rendered ?? {};
    return record.result?.reason ?? (fault ? ['render-failed', fault] : note);
  }
  if (verdict.outcome !== 'QUEUED') return verdict.reason;
  return record.retry ? ['retry', record.retry.reason] : ['waiting'];
}

/** The claim that the URL is shown with: its depth, and the page that led to it. */
export const leadingClaim = (record: UrlRecord): Claim => record.claims[0] as Claim;

/** A page without links of its own can still lead to its site's sitemaps. */
export const hasLinks = (result: Result | undefined): boolean =>
  result?.links !== undefined || result?.family === 'html';
