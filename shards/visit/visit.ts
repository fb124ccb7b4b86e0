// One URL's fetch, from its request to the one step that stores its result, its links and the URLs that they lead to.
// Where those are too many for one step, the spreader offers them.

import { messageOf } from '../../src/base/errors.js';
import { BodyReader } from '../../src/content/body/body-reader.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { sitemapsOf } from '../frontier/robots.js';
import { isEndless, learn } from '../learning/lessons.js';
import { inferRedirect, noteHabit } from '../learning/redirect-habit.js';
import { originalOf, withCapture } from '../model/captures.js';
import { isParked, retryAtMs } from '../model/circuit-breaker.js';
import type { Conclusion } from '../model/conclusion.js';
import { linksKey } from '../model/keys.js';
import { isAskedAgain, type Result, revised, type UrlRecord } from '../model/record.js';
import { isLeavingQueue } from '../offers/importance.js';
import { leadsOn } from '../offers/merge.js';
import { offersFrom } from '../offers/offers.js';
import { sameClaims } from '../policy/claims.js';
import { judge, wantsFamily } from '../policy/judge.js';
import { backOffMs } from '../policy/pace.js';
import { isAsset } from '../policy/rules.js';
import { isForSitemap, maxBytesFor } from '../policy/sitemap-claims.js';
import { conclude, underClaims } from './conclude.js';
import { withoutSecrets } from './credentials.js';
import type { Crew } from './crew.js';
import { exchangeKeys, noteEnding, requestFor } from './exchange.js';
import { requestPage } from './page-request.js';
import { conditional, confirmed, failing, isNotModified, outlasts, renewed } from './recheck.js';
import { type Ending, exchangeOf } from './requests.js';

/** `isPage` says that it has yet to be counted against --max-pages. */
export type Job = Readonly<{ rowKey: string; record: UrlRecord; address: Address; isPage: boolean }>;

type Attempt = Readonly<{ startedAtMs: number; ending?: Ending; conclusion?: Conclusion; linksDropped?: number }>;

/** What the host's rows said as the request began. */
type Outset = Readonly<{ isSpared: boolean; sitemaps: readonly string[] }>;

/** `offered` is set where the links were left to the spreader. */
type Stored = Readonly<{ offered?: Promise<void> }>;

/** The request starts before this returns, so `change` is only read while its transaction lasts. */
export async function visit(crew: Crew, change: Change, job: Job): Promise<void> {
  if (job.isPage) crew.quota.reserve();
  crew.requests.visiting.add(job.rowKey);
  // A parked host's trial tests the host, and costs the URL none of its retries.
  const isSpared = isParked(change.host(job.address).sickness) && change.rules.settings.retries > 0;
  const outset: Outset = { isSpared, sitemaps: sitemapsOf(change, job.address) };
  let letGo = (): void => {};
  const heldUntil = new Promise<void>((resolve) => {
    letGo = resolve;
  });
  let stored: Stored;
  try {
    // Not awaited one by one: this frame would keep the body and its links while it waits for the spreader.
    stored = await attempt(crew, change, job, heldUntil).then((attempted) => store(crew, job, attempted, outset));
  } finally {
    letGo();
    crew.requests.visiting.delete(job.rowKey);
    if (job.isPage) crew.quota.unreserve();
  }
  await stored.offered;
}

async function attempt(
  crew: Crew,
  change: Change,
  { rowKey, record, address }: Job,
  heldUntil: Promise<void>,
): Promise<Attempt> {
  const { settings, contentFilter, plugin } = change.rules;
  const startedAtMs = crew.life.clock.nowMs();
  const inferred = inferRedirect(change, record, address);
  if (inferred) return { startedAtMs, conclusion: inferred };
  const maxSizeBytes = maxBytesFor(record.claims, address, change.rules);
  const crashed = (reason: string): Attempt => ({
    startedAtMs,
    conclusion: { observation: { outcome: 'CRASHED', reason }, mayPass: false },
  });
  if (crew.crashGuard.isCulprit(rowKey))
    return crashed('shoal died several times while reading it, and leaves it alone.');
  try {
    const reader = new BodyReader(address.url, (family) => wantsFamily(record.claims, family, settings), 'later');
    const request = conditional(requestFor(change, address, maxSizeBytes, startedAtMs), record, change.meta.disk);
    const ending = await requestPage(
      crew,
      change,
      { address, record },
      revised(request, { heldUntil }),
      crew.crashGuard.sinkFor(rowKey, reader),
    );
    const exchange = exchangeOf(ending);
    if (!exchange) return { startedAtMs, ending };
    if (reader.hasUnread) await crew.readingLine.read(() => crew.crashGuard.reading(rowKey, () => reader.readSlice()));
    const reading = crew.crashGuard.reading(rowKey, () => reader.end());
    const kept = crew.crashGuard.reading(rowKey, () => {
      const found = conclude(address.url, exchange, reading, { maxSizeBytes, atMs: startedAtMs });
      // One listed URL with a filtered word in it must not cost the site its sitemap.
      const isExempt = !contentFilter || record.claims.some(isForSitemap);
      return isExempt ? found : contentFilter.apply(found, exchange.response, reading);
    });
    const isForPlugin = plugin && !record.claims.every((claim) => isAsset(claim) || isForSitemap(claim));
    const conclusion = isForPlugin ? await plugin.applyTo(address.url, kept, exchange.response) : kept;
    if (!conclusion) return { startedAtMs, ending };
    return {
      startedAtMs,
      ending,
      conclusion: underClaims(conclusion, record.claims),
      linksDropped: reading.linksDropped,
    };
  } catch (error) {
    return crashed(`shoal failed on it, which is a bug in shoal: ${messageOf(error)}`);
  }
}

async function store(
  { frontier, life, crashGuard, stored, spread, variants }: Crew,
  job: Job,
  attempt: Attempt,
  { isSpared, sitemaps }: Outset,
): Promise<Stored> {
  const { rowKey, address } = job;
  const { ending, conclusion } = attempt;
  const exchange = exchangeOf(ending);
  const attempts = (job.record.retry?.attempts ?? 0) + 1;
  const { retries, timeoutMs } = frontier.rules.settings;
  const mayPass = conclusion?.mayPass === true && !(exchange && isEndless(exchange, timeoutMs));
  const willRetry = mayPass && (isSpared || attempts <= retries);
  const stamp = [frontier.ownership.generationOf(address.range), ++frontier.writeBuffer.meta.sequence] as const;
  const result: Result | undefined =
    conclusion && !willRetry
      ? Object.assign({ stamp, atMs: attempt.startedAtMs, attempts }, conclusion.observation)
      : undefined;
  const { claims } = frontier.writeBuffer.peek(rowKey) ?? job.record;
  const { rules } = frontier;
  const outgoing = result
    ? crashGuard.reading(rowKey, () =>
        frontier.budget.allAtOnce(
          offersFrom(revised(job.record, { claims, result }), conclusion?.links, rules, sitemaps),
        ),
      )
    : [];

  let offered: Stored['offered'];
  await frontier.changeAndOffer([rowKey, ...exchangeKeys(address)], outgoing ?? [], (change) => {
    if (!frontier.ownership.holds(address.range)) return false;
    const nowMs = life.clock.nowMs();
    if (!result?.inferred) noteEnding(change, address, ending, nowMs);
    if (exchange)
      learn(change, address, exchange, job.record.retry ? 'retry' : 'first', conclusion?.observation.family, nowMs);
    const before = change.record(rowKey);
    if (!before || !conclusion) return false;
    const { outcome, reason = '' } = conclusion.observation;
    const settle = (record: UrlRecord): void => {
      change.setRecord(rowKey, judge(record, change.contextFor(address)));
      stored(rowKey, change.record(rowKey));
    };
    const entry = exchange?.response && {
      url: address.url,
      atMs: attempt.startedAtMs,
      requestHead: exchange.requestHead,
      address: exchange.address,
      response: withoutSecrets(exchange.response, change.rules.settings),
    };
    const isRecheck = isAskedAgain(job.record);
    if (isRecheck && result && entry && isNotModified(before, exchange)) {
      settle(confirmed(change, frontier.writeBuffer.warc, before, entry, result));
      return false;
    }
    // Readers take the last capture for the copy, so a failure that the copy outlasts goes into the WARC alone.
    const keepsCopy = isRecheck && (!result || outlasts(before, result, nowMs));
    if (keepsCopy && entry) frontier.writeBuffer.warc.append(entry);
    if (keepsCopy && result) {
      settle(failing(change, before, reason, attempt.startedAtMs));
      return false;
    }
    if (outcome === 'PRIVATE_ADDRESS') {
      change.setRecord(rowKey, { ...before, verdict: { outcome, reason } });
      return false;
    }

    let { captures } = before;
    let file: string | undefined;
    let duplicateOf: string | undefined;
    let warc: Result['warc'];
    if (entry && !keepsCopy && outcome !== 'UNWANTED_TYPE' && outcome !== 'FILTERED') {
      const { place, id, original } = frontier.writeBuffer.warc.appendOnce(entry, originalOf(before, change.meta.disk));
      captures = withCapture(captures, { atMs: entry.atMs, status: entry.response.head.status, ...place });
      warc = original ?? id;
      file = place.file;
      if (original?.url !== address.url) duplicateOf = original?.url;
    }
    const counted = ((job.isPage || before.counted) && !conclusion.isSignpost) || undefined;
    // A record that was merged in meanwhile may be counted already, but this request has used its quota all the same.
    change.meta.spent.pages += Number(counted ?? false) - Number(!job.isPage && before.counted === true);

    let changes: Partial<UrlRecord>;
    if (result) {
      noteHabit(change, address, before, result);
      if (job.isPage) variants.note(change, address, conclusion, exchange?.response);
      // Claims or a plan that came while the rows were read have not been handed on.
      const isBehind = change.rules !== rules || !sameClaims(claims, before.claims);
      const unspread = !outgoing || (isBehind && leadsOn(result)) || undefined;
      if (!outgoing) offered = spread({ rowKey, links: result.links ?? 0, pays: isLeavingQueue(job.record) });
      const askAgain = before.askAgain && 'done';
      changes = {
        captures,
        counted,
        result: revised(result, { file, warc, duplicateOf }),
        retry: undefined,
        askAgain,
        unspread,
      };
      if (conclusion.links || before.result?.links) change.rows.set(linksKey(rowKey), conclusion.links);
      change.meta.unrecorded += attempt.linksDropped ?? 0;
    } else {
      const atMs = retryAtMs(change.host(address).sickness, nowMs + backOffMs(attempts));
      changes = { captures, counted, retry: { attempts: isSpared ? attempts - 1 : attempts, atMs, reason } };
    }
    const after = revised(before, changes);
    settle(result ? renewed(change, before, after, conclusion.links) : after);
    return true;
  });
  return { offered };
}
