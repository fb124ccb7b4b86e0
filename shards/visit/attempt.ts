// One attempt at a URL: its request, under the learned limits, and the reading of what came.
import { messageOf } from '../../src/base/errors.js';
import { BodyReader } from '../../src/content/body/body-reader.js';
import type { Clock } from '../../src/ports/clock.js';
import type { BodySink, FetchRequest } from '../../src/ports/fetcher.js';
import type { Reason } from '../../src/reasons/reason.js';
import type { Family } from '../../src/web/http/family.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import type { LinkBudget } from '../frontier/link-budget.js';
import { SizeGate, suggestedFamily, timeoutFor } from '../learning/limits.js';
import { inferRedirect } from '../learning/redirect-habit.js';
import type { Conclusion } from '../model/conclusion.js';
import { recordKey } from '../model/keys.js';
import { revised, type UrlRecord } from '../model/record.js';
import { wantsFamily } from '../policy/judge.js';
import { isOnlyChecked } from '../policy/outside-links.js';
import { isAsset } from '../policy/rules.js';
import { isForSitemap, maxBytesFor } from '../policy/sitemap-claims.js';
import { borrow } from './borrow.js';
import { asChecked, conclude, underClaims } from './conclude.js';
import type { Copy } from './copies.js';
import type { CrashGuard } from './crash-guard.js';
import { requestFor, subjectOf } from './exchange.js';
import { conditional } from './recheck.js';
import { type Ending, exchangeOf, type Requests } from './requests.js';

/** `isPage` says that it has yet to be counted against --max-pages. */
export type Job = Readonly<{ rowKey: string; record: UrlRecord; address: Address; isPage: boolean }>;

/** Without a conclusion, the request was given up and the URL stays in its queue. */
export type Attempt = Readonly<{
  startedAtMs: number;
  ending?: Ending;
  conclusion?: Conclusion;
  linksDropped?: number;
  /** The shell's copy, for a route that needed no request. */
  borrowed?: Copy;
}>;

type Parts = Readonly<{
  clock: Clock;
  requests: Requests;
  crashGuard: CrashGuard;
  budget: LinkBudget;
  inTurn(job: () => Promise<void>): Promise<void>;
}>;

/** `change` is read before the first wait. The body counts against the fetcher's budget until `heldUntil`. */
export async function attempt(parts: Parts, change: Change, job: Job, heldUntil: Promise<void>): Promise<Attempt> {
  const { clock, requests, crashGuard, budget, inTurn } = parts;
  const { rowKey, record, address } = job;
  const { settings, contentFilter, jsonFollower, plugin } = change.rules;
  const startedAtMs = clock.nowMs();
  const inferred = inferRedirect(change.origin(address)?.habit, record, address);
  if (inferred) return { startedAtMs, conclusion: inferred };
  const borrowed = address.shell && borrow(record, change.record(recordKey(address.shell)));
  if (borrowed) return borrowed;
  const maxSizeBytes = maxBytesFor(record.claims, address, change.rules);
  const crashed = (reason: Reason): Attempt => ({
    startedAtMs,
    conclusion: { observation: { outcome: 'CRASHED', reason }, mayPass: false },
  });
  if (crashGuard.isCulprit(rowKey)) return crashed(['kept-crashing']);
  try {
    const isCheck = isOnlyChecked(record.claims, address, change.rules);
    const wants = (family: Family): boolean => !isCheck && wantsFamily(record.claims, family, settings);
    const reader = new BodyReader(address.url, wants, 'later');
    const request = conditional(requestFor(change, address, maxSizeBytes, startedAtMs), record, change.disk);
    const ending = await send(
      requests,
      change,
      job,
      revised(request, { heldUntil }),
      crashGuard.sinkFor(rowKey, reader),
    );
    const exchange = exchangeOf(ending);
    if (!exchange) return { startedAtMs, ending };

    // Large bodies are scanned one at a time, in slices: only one is in memory as links, and the shard goes on answering.
    const readRest = async (): Promise<void> => {
      do await budget.pause();
      while (crashGuard.reading(rowKey, () => reader.readSlice()));
    };
    if (reader.hasUnread) await inTurn(readRest);
    const reading = crashGuard.reading(rowKey, () => reader.end());
    const kept = crashGuard.reading(rowKey, () => {
      const found = conclude(address.url, exchange, reading, { maxSizeBytes, atMs: startedAtMs });
      if (isCheck) return asChecked(found);
      // One listed URL with a filtered word in it must not cost the site its sitemap.
      const isExempt = !contentFilter || record.claims.some(isForSitemap);
      return isExempt ? found : contentFilter.apply(found, exchange.response, reading);
    });
    const followed = jsonFollower && crashGuard.reading(rowKey, () => jsonFollower.apply(kept, exchange.response));
    const linked = followed?.conclusion ?? kept;
    const isForPlugin = plugin && !isCheck && !record.claims.every((claim) => isAsset(claim) || isForSitemap(claim));
    const extracted = isForPlugin ? await plugin.applyTo(address.url, linked, exchange.response) : linked;
    const conclusion = extracted && underClaims(extracted, record.claims);
    return { startedAtMs, ending, conclusion, linksDropped: reading.linksDropped + (followed?.dropped ?? 0) };
  } catch (error) {
    return crashed(['bug', messageOf(error)]);
  }
}

async function send(
  requests: Requests,
  change: Change,
  job: Job,
  request: FetchRequest,
  sink: BodySink,
): Promise<Ending> {
  const { address, record } = job;
  const { settings, plan } = change.rules;
  const { learned } = change;
  // No URL fails for good on a learned timeout: its last attempt has the ceiling.
  const timeoutMs =
    record.retry || settings.retries === 0
      ? request.timeoutMs
      : timeoutFor(learned, change.host(address), suggestedFamily(address.url), request.timeoutMs);
  const isSizeFixed =
    plan.given['max-size'] !== undefined ||
    plan.given.preset !== undefined ||
    request.maxBytes !== settings.maxSizeBytes;
  const gate = isSizeFixed ? undefined : new SizeGate(sink, learned, request.maxBytes);
  const ending = await requests.make(
    address.range,
    { ...request, timeoutMs },
    gate ?? sink,
    subjectOf(change, address),
  );
  return gate?.explain(exchangeOf(ending)) ?? ending;
}
