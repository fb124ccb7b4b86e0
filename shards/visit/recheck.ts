// What asking again does to a record: the copy is confirmed, replaced, or kept through a failure.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { Exchange, FetchRequest } from '../../src/ports/fetcher.js';
import type { WarcEntry } from '../../src/warc/records.js';
import type { WarcWriter } from '../../src/warc/writer.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { cacheFactsOf, conditionsOf } from '../model/cache-headers.js';
import { captureOfResult, originalOf, withCapture, withReplacedDom } from '../model/captures.js';
import { DAY_MS, NO_EVIDENCE, observed } from '../model/change-rate.js';
import type { Observation } from '../model/conclusion.js';
import type { Meta } from '../model/meta.js';
import {
  type Checked,
  isAskedAgain,
  type Refusal,
  type Result,
  revised,
  type StoredLinks,
  type UrlRecord,
} from '../model/record.js';
import { ROLES } from '../offers/link-offers.js';
import { judge } from '../policy/judge.js';
import { isMereGuess } from '../policy/sitemap-claims.js';

// A failure that has lasted this long, over this many checks, is the page's answer.
const PATIENCE_MS = 30 * DAY_MS;
const PATIENCE_CHECKS = 3;
const ANSWERS: readonly string[] = ['FETCHED', 'REDIRECTED', 'UNWANTED_TYPE', 'FILTERED'];

const isGone = (status: number | undefined): boolean => status === 404 || status === 410;
const isAnswer = ({ outcome, status }: Pick<Observation, 'outcome' | 'status'>): boolean =>
  ANSWERS.includes(outcome) || isGone(status);

export function conditional(request: FetchRequest, record: UrlRecord, disk: string): FetchRequest {
  const cache = isAskedAgain(record) && originalOf(record, disk) && record.result?.cache;
  return cache ? { ...request, headers: [...request.headers, ...conditionsOf(cache)] } : request;
}

export const isNotModified = (record: UrlRecord, exchange: Exchange | undefined): boolean =>
  exchange?.response?.head.status === 304 && record.result?.outcome === 'FETCHED';

/** After a 304. All that was read from the body stands. */
export function confirmed(change: Change, warc: WarcWriter, before: UrlRecord, entry: WarcEntry, answer: Result) {
  const old = before.result as Result;
  const original = originalOf(before, change.meta.disk);
  const { stamp, atMs, attempts, timings, address } = answer;
  let after = revised(before, { retry: undefined, result: revised(old, { stamp }) });
  if (original) {
    const place = warc.appendNotModified(entry, original);
    const cache = cacheFactsOf(entry.response.head, atMs, old.cache);
    after = revised(after, {
      captures: withCapture(before.captures, { atMs, status: 200, ...place }),
      result: revised(old, { stamp, atMs, attempts, timings, address, cache, file: place.file, warc: original }),
    });
  } else {
    warc.append(entry);
  }
  note(change, before, 'unchanged');
  return revised(withReplacedDom(before, after), { checked: checkedAfter(change, before, atMs, false) });
}

/** Whether the record's last answer outlasts this finding. Only 404 and 410 say that a page is gone. */
export function outlasts({ result, checked }: UrlRecord, found: Pick<Observation, 'outcome' | 'status'>, atMs: number) {
  if (!result || result.inferred || isAnswer(found) || !isAnswer(result)) return false;
  const { checks = 0, sinceMs = atMs } = checked?.failing ?? {};
  return checks < PATIENCE_CHECKS || atMs - sinceMs < PATIENCE_MS;
}

export function failing(change: Change, before: UrlRecord, reason: string, atMs: number): UrlRecord {
  const { checks = 0, sinceMs = atMs } = before.checked?.failing ?? {};
  const checked: Checked = {
    ...before.checked,
    pass: change.rules.plan.pass?.id ?? 0,
    atMs,
    lastmodMs: before.listed?.lastmodMs,
    failing: { checks: checks + 1, sinceMs, reason },
  };
  note(change, before, 'failed');
  return revised(before, { checked, retry: undefined });
}

/** A host that is down refuses its URLs without a request, and that costs none of them its copy either. */
export function refused(change: Change, address: Address, record: UrlRecord, refusal: Refusal, nowMs: number) {
  if (!isAskedAgain(record) || refusal.outcome === 'ROBOTS_DISALLOWED') return revised(record, { verdict: refusal });
  return judge(failing(change, record, refusal.reason, nowMs), change.contextFor(address));
}

/** `after` has a new result. Where the page has changed, the CSS and JavaScript that it uses are told. */
export function renewed(change: Change, before: UrlRecord, after: UrlRecord, links: StoredLinks | undefined) {
  if (!change.rules.plan.pass) return after;
  const { atMs } = after.result as Result;
  const hasChanged = before.result !== undefined && versionOf(before) !== versionOf(after);
  if (hasChanged && links && after.result?.outcome === 'FETCHED') {
    for (const offer of codeOffers(change, after, links, atMs)) change.outbound.push(offer);
  }
  note(change, after, newsOf(before, after.result as Result, hasChanged));
  // The chain is offered again with the new result, and finds its fault again if it still has one.
  const chainFault = isAskedAgain(before) ? undefined : after.chainFault;
  return revised(withReplacedDom(before, after), {
    checked: checkedAfter(change, before, atMs, hasChanged),
    chainFault,
  });
}

type News = keyof NonNullable<Meta['rechecks']>;

function newsOf(before: UrlRecord, { outcome, status }: Result, hasChanged: boolean): News {
  if (isGone(status) && before.result) return hasChanged ? 'gone' : 'unchanged';
  if (!ANSWERS.includes(outcome)) return 'failed';
  if (!before.result) return 'added';
  return hasChanged ? 'changed' : 'unchanged';
}

function note({ meta }: Change, record: UrlRecord, news: News): void {
  if (!isMereGuess(record)) meta.rechecks = { ...meta.rechecks, [news]: (meta.rechecks?.[news] ?? 0) + 1 };
}

function checkedAfter({ rules }: Change, before: UrlRecord, atMs: number, hasChanged: boolean): Checked {
  const { result, checked, listed } = before;
  const evidence = result && observed(checked?.evidence ?? NO_EVIDENCE, atMs - result.atMs, hasChanged);
  return { pass: rules.plan.pass?.id ?? 0, atMs, evidence, lastmodMs: listed?.lastmodMs };
}

/** An error page's body is of no interest. */
function versionOf(record: UrlRecord): string {
  const { outcome, status, redirectTo } = record.result as Result;
  return [outcome, status, redirectTo, outcome === 'FETCHED' && captureOfResult(record)?.digest].join(' ');
}

function codeOffers({ rules }: Change, { url, result }: UrlRecord, stored: StoredLinks, atMs: number): LinkOffer[] {
  const resolve = rules.urls.resolverFor(url, stored.base, result?.charset);
  const urls = stored.links.flatMap(([href, kind]) => (ROLES[kind] === 'CODE' ? (resolve(href)?.url ?? []) : []));
  return [...new Set(urls)].map((used) => ({ url: used, userChangedAtMs: atMs }));
}
