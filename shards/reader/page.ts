import type { Page, PageLink } from '../../proto/generated/shoal/v1/reader.js';
import { explained } from '../../src/reasons/reason.js';
import { absoluteUrl } from '../../src/web/url/resolve.js';
import { beforePutOff } from '../model/captures.js';
import { leadingClaim, outcomeOf, reasonOf, type StoredLinks, type UrlRecord } from '../model/record.js';

/** A record as clients see it. `key` is its row's key. */
export function pageOf(key: string, stored: UrlRecord): Page {
  const record = beforePutOff(stored);
  const { result } = record;
  const { depth, via } = leadingClaim(record);
  const reason = reasonOf(record);
  const why = reason === undefined ? undefined : explained(reason);
  const timings = result?.timings;
  return {
    url: record.url,
    outcome: outcomeOf(record),
    reason: why?.reason,
    reasonCode: why?.reasonCode,
    causeCode: why?.causeCode,
    redirectFragment: why?.redirectFragment,
    status: result?.status,
    type: result?.type,
    charset: result?.charset,
    depth,
    via,
    title: result?.title,
    bytes: result?.bytes,
    responseMs: timings && rounded(Object.values(timings).reduce((sum, ms) => sum + ms, 0)),
    fetchedAtMs: result?.atMs,
    redirectTo: result?.redirectTo,
    duplicateOf: result?.duplicateOf,
    truncated: result?.truncated ?? false,
    noindex: result?.noindex ?? false,
    nofollow: result?.nofollow ?? false,
    timings: { ...timings },
    history: [...(record.captures ?? [])],
    links: result?.links ?? 0,
    attempts: record.retry?.attempts ?? result?.attempts ?? 0,
    inSitemap: record.listed?.inSitemap ?? false,
    lastmodMs: record.listed?.lastmodMs,
    sortKey: key,
    address: result?.address,
    mayBeShell: result?.mayBeShell,
    rendered: result?.rendered?.dom,
    renderFault: result?.rendered?.fault,
    dataJson: result?.data,
  };
}

/** Where the page redirects to, then its links in document order. */
export function* linksOf({ url: from, result }: UrlRecord, stored: StoredLinks | undefined): Iterable<PageLink> {
  const link = (href: string, to: string | undefined, kind: string, text = '', rel = ''): PageLink => {
    return { from, to: to ?? href, kind, text, rel, invalid: to === undefined };
  };
  const target = result?.redirectTo;
  if (target !== undefined) yield link(target, absoluteUrl(target, from, undefined, undefined), 'redirect');
  for (const [href, kind, text, rel] of stored?.links ?? []) {
    yield link(href, absoluteUrl(href, from, stored?.base, result?.charset), kind, text, rel);
  }
}

/** A sum of decimal fractions would otherwise show as 0.30000000000000004. */
const rounded = (ms: number): number => Math.round(ms * 1000) / 1000;
