// What asking again does to a record: the copy is confirmed, replaced, or kept through a failure.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { FetchRequest } from '../../src/ports/fetcher.js';
import type { Reason } from '../../src/reasons/reason.js';
import { cacheFactsOf, conditionsOf } from '../model/cache-headers.js';
import { captureOfResult, originalOf, withReplacedDom } from '../model/captures.js';
import { DAY_MS, NO_EVIDENCE, observed } from '../model/change-rate.js';
import type { Observation } from '../model/conclusion.js';
import type { Counts, Recheck } from '../model/meta.js';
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
import { type JudgeContext, judge } from '../policy/judge.js';
import type { Rules } from '../policy/rules.js';
import { isMereGuess } from '../policy/sitemap-claims.js';
import { type Copy, capturesWith } from './copies.js';
import { hasLasted } from './glitch.js';

// A failure that has lasted this long, over this many checks, is the page's answer.
const PATIENCE_MS = 30 * DAY_MS;
const PATIENCE_CHECKS = 3;
const ANSWERS: readonly string[] = ['FETCHED', 'REDIRECTED', 'UNWANTED_TYPE', 'FILTERED'];

const isGone = (status: number | undefined): boolean => status === 404 || status === 410;
const isAnswer = ({ outcome, status }: Pick<Observation, 'outcome' | 'status'>): boolean =>
  ANSWERS.includes(outcome) || isGone(status);

type Rechecked = Readonly<{ record: UrlRecord; counts?: Counts; offers?: readonly LinkOffer[] }>;

export function conditional(request: FetchRequest, record: UrlRecord, disk: string): FetchRequest {
  const cache = isAskedAgain(record) && originalOf(record, disk) && record.result?.cache;
  return cache ? { ...request, headers: [...request.headers, ...conditionsOf(cache)] } : request;
}

/** After a 304. All that was read from the body stands. Without a `copy`, the original is on another shard's disk. */
export function confirmed(before: UrlRecord, answer: Result, copy: Copy | undefined, rules: Rules): Rechecked {
  const old = before.result as Result;
  const { stamp, atMs, attempts, timings, address } = answer;
  const cache = copy?.entry && cacheFactsOf(copy.entry.response.head, atMs, old.cache);
  const fresh = copy && { atMs, attempts, timings, address, cache, file: copy.capture.file, warc: copy.body };
  const result = revised(old, { stamp, ...fresh });
  const after = revised(before, { retry: undefined, captures: capturesWith(before, copy), result });
  const record = revised(withReplacedDom(before, after), { checked: checkedAfter(before, atMs, false, rules) });
  return { record, counts: countOf(before, 'unchanged') };
}

/** Whether the record's last answer outlasts this finding. Only 404 and 410 say that a page is gone. */
export function outlasts({ result, checked }: UrlRecord, found: Pick<Observation, 'outcome' | 'status'>, atMs: number) {
  if (!result || result.inferred || isAnswer(found) || !isAnswer(result)) return false;
  const { checks = 0, sinceMs = atMs } = checked?.failing ?? {};
  return checks < PATIENCE_CHECKS || atMs - sinceMs < PATIENCE_MS;
}

/** Whether an answer that looks like a glitch has now come often enough, or for long enough, to be believed. */
export function isBelieved({ checked }: UrlRecord, atMs: number): boolean {
  const { checks = 0, sinceMs = atMs } = checked?.doubted ?? {};
  return hasLasted(checks + 1, atMs - sinceMs);
}

export function doubting(before: UrlRecord, reason: Reason, atMs: number, rules: Rules): Rechecked {
  const { checks = 0, sinceMs = atMs } = before.checked?.doubted ?? {};
  const { record, counts } = failing(before, reason, atMs, rules);
  const checked = revised(record.checked as Checked, { doubted: { checks: checks + 1, sinceMs } });
  return { record: revised(record, { checked }), counts };
}

export function failing(before: UrlRecord, reason: Reason, atMs: number, rules: Rules): Rechecked {
  const { checks = 0, sinceMs = atMs } = before.checked?.failing ?? {};
  const checked: Checked = {
    ...before.checked,
    pass: rules.plan.pass?.id ?? 0,
    atMs,
    lastmodMs: before.listed?.lastmodMs,
    failing: { checks: checks + 1, sinceMs, reason },
  };
  return { record: revised(before, { checked, retry: undefined }), counts: countOf(before, 'failed') };
}

/** A host that is down refuses its URLs without a request, and that costs none of them its copy either. */
export function refused(before: UrlRecord, refusal: Refusal, nowMs: number, context: JudgeContext): Rechecked {
  if (!isAskedAgain(before) || refusal.outcome === 'ROBOTS_DISALLOWED')
    return { record: revised(before, { verdict: refusal }) };
  const { record, counts } = failing(before, refusal.reason, nowMs, context.rules);
  return { record: judge(record, context), counts };
}

/** `after` has a new result. Where the page has changed, the CSS and JavaScript that it uses are told. */
export function renewed(before: UrlRecord, after: UrlRecord, links: StoredLinks | undefined, rules: Rules): Rechecked {
  if (!rules.plan.pass) return { record: after };
  const result = after.result as Result;
  const hasChanged = before.result !== undefined && versionOf(before) !== versionOf(after);
  // The chain is offered again with the new result, and finds its fault again if it still has one.
  const chainFault = isAskedAgain(before) ? undefined : after.chainFault;
  const checked = checkedAfter(before, result.atMs, hasChanged, rules);
  return {
    record: revised(withReplacedDom(before, after), { checked, chainFault }),
    counts: countOf(after, newsOf(before, result, hasChanged)),
    offers: hasChanged && links && result.outcome === 'FETCHED' ? codeOffers(after, links, result.atMs, rules) : [],
  };
}

function newsOf(before: UrlRecord, { outcome, status }: Result, hasChanged: boolean): Recheck {
  if (isGone(status) && before.result) return hasChanged ? 'gone' : 'unchanged';
  if (!ANSWERS.includes(outcome)) return 'failed';
  if (!before.result) return 'added';
  return hasChanged ? 'changed' : 'unchanged';
}

const countOf = (record: UrlRecord, recheck: Recheck): Counts => (isMereGuess(record) ? {} : { recheck });

function checkedAfter(before: UrlRecord, atMs: number, hasChanged: boolean, rules: Rules): Checked {
  const { result, checked, listed } = before;
  const evidence = result && observed(checked?.evidence ?? NO_EVIDENCE, atMs - result.atMs, hasChanged);
  return { pass: rules.plan.pass?.id ?? 0, atMs, evidence, lastmodMs: listed?.lastmodMs };
}

/** An error page's body is of no interest. */
function versionOf(record: UrlRecord): string {
  const { outcome, status, redirectTo } = record.result as Result;
  return [outcome, status, redirectTo, outcome === 'FETCHED' && captureOfResult(record)?.digest].join(' ');
}

function codeOffers({ url, result }: UrlRecord, stored: StoredLinks, atMs: number, rules: Rules): LinkOffer[] {
  const resolve = rules.urls.resolverFor(url, stored.base, result?.charset);
  const urls = stored.links.flatMap(([href, kind]) => (ROLES[kind] === 'CODE' ? (resolve(href)?.url ?? []) : []));
  return [...new Set(urls)].map((used) => ({ url: used, userChangedAtMs: atMs }));
}
