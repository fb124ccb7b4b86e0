import test from 'ava';
import { MAX_RETRY_AFTER_MS, retryAfterMs } from '../../../../src/web/http/retry-after.js';

const NOW_MS = Date.UTC(2026, 0, 5, 12);

for (const [value, waitMs] of [
  ['120', 120_000],
  ['0', 0],
  ['9999999', MAX_RETRY_AFTER_MS],
  ['Mon, 05 Jan 2026 12:01:00 GMT', 60_000],
  ['Monday, 05-Jan-26 12:01:00 GMT', 60_000],
  ['Mon Jan  5 12:01:00 2026', 60_000],
  ['Mon, 05 Jan 2026 11:00:00 GMT', 0],
  ['Tue, 05 Jan 2027 12:00:00 GMT', MAX_RETRY_AFTER_MS],
  ['Mon, 55 Jan 2026 12:01:00 GMT', undefined],
  ['1m30s', undefined],
  ['-5', undefined],
  ['1.5', undefined],
  ['', undefined],
] as const) {
  test(`Retry-After [${value}] gives ${waitMs}`, (t) => t.is(retryAfterMs(['Retry-After', value], NOW_MS), waitMs));
}

test("a date is measured on the server's clock, if that can be read", (t) => {
  const until = ['retry-after', 'Mon, 05 Jan 2026 12:01:00 GMT'];
  t.is(retryAfterMs(['Date', 'Mon, 05 Jan 2026 12:00:50 GMT', ...until], NOW_MS), 10_000);
  t.is(retryAfterMs(['Date', '1', ...until], NOW_MS), 60_000);
});
