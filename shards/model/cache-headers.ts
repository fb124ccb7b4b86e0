// What a response says of its own shelf life (RFC 9111), and how to ask whether it still holds (RFC 9110 §13).
import type { ResponseHead } from '../../src/ports/fetcher.js';
import { headerValue, headerValues } from '../../src/web/http/headers.js';
import { parseHttpDate } from '../../src/web/http/http-date.js';

/** `lifetimeMs` is absent where the server names none. */
export type CacheFacts = Readonly<{ etag?: string; lastModified?: string; lifetimeMs?: number }>;

// A validator is kept in the record and sent back, so it must be short and fit for a header.
const VALIDATOR = /^[ -~]{1,256}$/;
const MAX_LIFETIME_MS = 365 * 24 * 3_600_000;

/** A 304 repeats only some of the headers, and `before` gives the rest. */
export function cacheFactsOf({ headers }: ResponseHead, atMs: number, before?: CacheFacts): CacheFacts | undefined {
  const etag = validator(headerValue(headers, 'etag')) ?? before?.etag;
  const lastModified = validator(headerValue(headers, 'last-modified')) ?? before?.lastModified;
  const lifetimeMs = lifetimeOf(headers, atMs) ?? before?.lifetimeMs;
  return (etag ?? lastModified ?? lifetimeMs) === undefined ? undefined : { etag, lastModified, lifetimeMs };
}

export function conditionsOf({ etag, lastModified }: CacheFacts): string[] {
  return [...(etag ? ['If-None-Match', etag] : []), ...(lastModified ? ['If-Modified-Since', lastModified] : [])];
}

const validator = (value: string | undefined): string | undefined =>
  value !== undefined && VALIDATOR.test(value) ? value : undefined;

function lifetimeOf(headers: ResponseHead['headers'], atMs: number): number | undefined {
  const control = headerValues(headers, 'cache-control').join(',');
  if (/(?:^|,)\s*no-(?:cache|store)\s*(?:,|$)/i.test(control)) return 0;
  const maxAge = /(?:^|,)\s*max-age="?(\d+)/i.exec(control)?.[1];
  const expires = headerValue(headers, 'expires');
  if (maxAge === undefined && expires === undefined) return undefined;
  const ageMs = Math.max(0, Number(headerValue(headers, 'age')) * 1000 || 0);
  // With no Date, the time of the exchange stands in (§4.2.1). An Expires that is no date has passed (§5.3).
  const dateMs = parseHttpDate(headerValue(headers, 'date')) ?? atMs;
  const wholeMs = maxAge === undefined ? (parseHttpDate(expires) ?? dateMs) - dateMs : Number(maxAge) * 1000;
  return Math.round(Math.min(MAX_LIFETIME_MS, Math.max(0, wholeMs - ageMs || 0)));
}
