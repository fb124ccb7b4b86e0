import type { RawHeaders } from '../../ports/fetcher.js';
import { headerValue } from './headers.js';
import { parseHttpDate } from './http-date.js';

/** A server can name any wait, and a crawl has to end. A longer wait is shortened to this. */
export const MAX_RETRY_AFTER_MS = 10 * 60 * 1000;

/** How long `Retry-After` asks us to wait, or `undefined` if it is absent or unreadable. */
export function retryAfterMs(headers: RawHeaders, nowMs: number): number | undefined {
  const value = headerValue(headers, 'retry-after')?.trim() ?? '';
  if (/^\d+$/.test(value)) return Math.min(Number(value) * 1000, MAX_RETRY_AFTER_MS);
  const untilMs = parseHttpDate(value);
  if (untilMs === undefined) return undefined;
  // The date is on the server's clock, which need not agree with ours.
  const serverNowMs = parseHttpDate(headerValue(headers, 'date')) ?? nowMs;
  return Math.min(Math.max(untilMs - serverNowMs, 0), MAX_RETRY_AFTER_MS);
}
