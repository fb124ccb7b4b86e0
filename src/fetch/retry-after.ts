import type { RawHeaders } from '../ports/fetcher.js';
import { headerValue } from './headers.js';

/** A server can name any wait, and a crawl has to end. A longer wait is shortened to this. */
export const MAX_RETRY_AFTER_MS = 10 * 60 * 1000;

// The three forms of RFC 9110 §5.6.7. They are checked first because Date.parse finds a date in nearly anything.
const ZONED_DATE = /^[a-z]+, \d\d?[ -][a-z]{3}[ -]\d{2,4} \d\d:\d\d:\d\d (GMT|UTC|[+-]\d{4})$/i;
const ASCTIME_DATE = /^[a-z]{3} [a-z]{3} +\d\d? \d\d:\d\d:\d\d \d{4}$/i;

function parseHttpDate(text = ''): number | undefined {
  const zoned = ASCTIME_DATE.test(text) ? `${text} GMT` : ZONED_DATE.exec(text)?.[0];
  const atMs = Date.parse(zoned ?? '');
  return Number.isNaN(atMs) ? undefined : atMs;
}

/** How long `Retry-After` asks us to wait, or `undefined` if it is absent or unreadable. */
export function retryAfterMs(headers: RawHeaders, nowMs: number): number | undefined {
  const value = headerValue(headers, 'retry-after')?.trim() ?? '';
  if (/^\d+$/.test(value)) return Math.min(Number(value) * 1000, MAX_RETRY_AFTER_MS);
  const untilMs = parseHttpDate(value);
  if (untilMs === undefined) return undefined;
  // The date is on the server's clock, which need not agree with ours.
  const serverNowMs = parseHttpDate(headerValue(headers, 'date')?.trim()) ?? nowMs;
  return Math.min(Math.max(untilMs - serverNowMs, 0), MAX_RETRY_AFTER_MS);
}
