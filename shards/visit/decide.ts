// What a visit means for its URL's record. All of it is pure: `visit.ts` applies the effects.
//
// It takes two calls, because a record names its capture's offset in the WARC. `decide` says what is to be archived,
// and `effectsOf` is told where that went. The policies are in `retry.ts`, `recheck.ts`, `glitch.ts`, `copies.ts`,
// `page-quota.ts` and `learning/redirect-habit.ts`.
import type { LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import { type Reason, UNEXPLAINED } from '../../src/reasons/reason.js';
import type { Settings } from '../../src/settings/settings.js';
import type { WarcEntry } from '../../src/warc/records.js';
import { habitAfter, withdrawals } from '../learning/redirect-habit.js';
import { originalOf } from '../model/captures.js';
import type { Conclusion } from '../model/conclusion.js';
import type { HostFacts } from '../model/host-row.js';
import type { Counts } from '../model/meta.js';
import {
  assignDefined,
  isAskedAgain,
  type Result,
  revised,
  type StoredLinks,
  type UrlRecord,
} from '../model/record.js';
import type { Habit } from '../model/robots-row.js';
import { leadsOn } from '../offers/merge.js';
import { type JudgeContext, judge } from '../policy/judge.js';
import type { Attempt, Job } from './attempt.js';
import { type ArchiveOrder, type Copy, capturesWith, whereIs } from './copies.js';
import { warcEntryOf } from './exchange.js';
import { glitchIn } from './glitch.js';
import { pageCount } from './page-quota.js';
import { confirmed, doubting, failing, isBelieved, outlasts, renewed } from './recheck.js';
import { exchangeOf } from './requests.js';
import { attemptNumber, nextRetry, willRetry } from './retry.js';

/** `result` is absent where the URL will be asked for again, and `entry` where no response came. */
export type Visited = Readonly<{
  job: Job;
  conclusion: Conclusion;
  result?: Result;
  entry?: WarcEntry;
  /** Set where a recrawl's answer looks like a passing fault. */
  glitch?: Reason;
  isTrial: boolean;
  linksDropped?: number;
}>;

export type Fate =
  | 'answered' // The result replaces the record's.
  | 'retried' // It failed in a way that may pass.
  | 'confirmed' // A recrawl got a 304.
  | 'outlasted' // A recrawl failed, and the last answer stands.
  | 'doubted' // A recrawl's answer looks like a glitch, and the last one stands for now.
  | 'refused'; // The address guard let no request through.

/** All that the effects rest on, beside the record and the visit. */
export type Situation = Readonly<{
  copy?: Copy;
  context: JudgeContext;
  host: HostFacts;
  habit?: Habit;
  nowMs: number;
  /** The page's links are not offered in this step, or not under its present claims. */
  areLinksLeft: boolean;
  areOffersStale: boolean;
}>;

/** What is absent stays as it is. */
export type Effects = Readonly<{
  record: UrlRecord;
  links?: Readonly<{ stored: StoredLinks | undefined }>;
  habit?: Habit;
  counts?: Counts;
  /** Beside those of the page's links. */
  offers?: readonly LinkOffer[];
}>;

export function visitedBy(
  job: Job,
  { startedAtMs: atMs, ending, conclusion, linksDropped }: Attempt,
  isTrial: boolean,
  stamp: Result['stamp'],
  settings: Settings,
): Visited | undefined {
  if (!conclusion) return undefined;
  const exchange = exchangeOf(ending);
  const result = willRetry(job.record, conclusion, exchange, isTrial, settings)
    ? undefined
    : assignDefined({ stamp, atMs, attempts: attemptNumber(job.record) }, conclusion.observation);
  const good = isAskedAgain(job.record) ? job.record.result : undefined;
  const response = exchange?.response?.head.status === 304 ? undefined : exchange?.response;
  const glitch = good && result && response && glitchIn(job.address.url, good, result, response);
  const entry = warcEntryOf(job.address, atMs, exchange, settings);
  return { job, conclusion, result, entry, glitch, isTrial, linksDropped };
}

export function decide(
  before: UrlRecord,
  visited: Visited,
  disk: string,
  nowMs: number,
): { fate: Fate; order?: ArchiveOrder } {
  const { job, conclusion, result, entry, glitch } = visited;
  const { outcome } = conclusion.observation;
  const isRecheck = isAskedAgain(job.record);
  const original = originalOf(before, disk);
  if (isRecheck && result && entry?.response.head.status === 304 && before.result?.outcome === 'FETCHED') {
    return { fate: 'confirmed', order: original ? { kind: 'not-modified', entry, original } : { kind: 'log', entry } };
  }
  const kept = outcome === 'UNWANTED_TYPE' || outcome === 'FILTERED' ? undefined : entry;
  // Readers take the last capture for the copy, so a failure that the copy outlasts goes into the WARC alone.
  if (isRecheck && (!result || outlasts(before, result, nowMs))) {
    return { fate: result ? 'outlasted' : 'retried', order: kept && { kind: 'log', entry: kept } };
  }
  if (glitch && !isBelieved(before, nowMs)) return { fate: 'doubted', order: kept && { kind: 'log', entry: kept } };
  if (outcome === 'PRIVATE_ADDRESS') return { fate: 'refused' };
  const hasLasted = glitch !== undefined || (isRecheck && conclusion.observation.reason?.[0] === 'challenge');
  return {
    fate: result ? 'answered' : 'retried',
    order: kept && { kind: 'capture', entry: kept, original, hasLasted },
  };
}

export function effectsOf(fate: Fate, before: UrlRecord, visited: Visited, situation: Situation): Effects {
  const { job, conclusion, isTrial } = visited;
  const { copy, context, host, nowMs } = situation;
  const { reason = UNEXPLAINED } = conclusion.observation;
  const result = visited.result as Result;
  const judged = (effects: Effects): Effects => revised(effects, { record: judge(effects.record, context) });
  switch (fate) {
    case 'answered':
      return judged(answered(before, result, visited, situation));
    case 'retried': {
      const { counted, pages } = pageCount(before, job.isPage, conclusion);
      const retry = nextRetry(job.record, reason, isTrial, host, nowMs);
      return judged({
        record: revised(before, { captures: capturesWith(before, copy), counted, retry }),
        counts: { pages },
      });
    }
    case 'confirmed':
      return judged(confirmed(before, result, copy, context.rules));
    case 'outlasted':
      return judged(failing(before, reason, result.atMs, context.rules));
    case 'doubted':
      return judged(doubting(before, visited.glitch ?? reason, result.atMs, context.rules));
    case 'refused':
      return { record: revised(before, { verdict: { outcome: 'PRIVATE_ADDRESS', reason } }) };
  }
}

function answered(before: UrlRecord, result: Result, visited: Visited, situation: Situation): Effects {
  const { job, conclusion, linksDropped } = visited;
  const { copy, context, habit, areLinksLeft, areOffersStale } = situation;
  const { counted, pages } = pageCount(before, job.isPage, conclusion);
  const after = revised(before, {
    captures: capturesWith(before, copy),
    counted,
    result: revised(result, whereIs(copy, job.address.url)),
    retry: undefined,
    askAgain: before.askAgain && 'done',
    unspread: areLinksLeft || (areOffersStale && leadsOn(result, before.claims)) || undefined,
  });
  const { record, counts, offers = [] } = renewed(before, after, conclusion.links, context.rules);
  const learned = habitAfter(habit, job.address, result, context.rules);
  return {
    record,
    links: conclusion.links || before.result?.links ? { stored: conclusion.links } : undefined,
    habit: learned === habit ? undefined : learned,
    counts: { pages, unrecorded: linksDropped, recheck: counts?.recheck },
    offers: [...withdrawals(before, result), ...offers],
  };
}
