import test from 'ava';
import { cacheFactsOf } from '../../../shards/model/cache-headers.js';
import { DAY_MS, HOUR_MS, intervalMs, NO_EVIDENCE, observed, weightAt } from '../../../shards/model/change-rate.js';
import type { Result, UrlRecord } from '../../../shards/model/record.js';
import { dueAtMs } from '../../../shards/policy/recrawl-due.js';
import { seededRandom } from '../../support/random.js';

const MONTH_MS = 30 * DAY_MS;

type SimulatedPage = { weight: number; changes: number[] };

/** The mean time between a page's changes is log-uniform, and its depth, from 0 to 4, has nothing to do with it. */
function simulatedPages(fastestMs: number, slowestMs: number): SimulatedPage[] {
  const random = seededRandom(1);
  return Array.from({ length: 10_000 }, () => {
    const meanMs = fastestMs * (slowestMs / fastestMs) ** random.next();
    const gap = () => -Math.log(1 - random.next()) * meanMs;
    const changes = [];
    for (let atMs = gap(); atMs < MONTH_MS; atMs += gap()) changes.push(atMs);
    return { weight: weightAt(random.below(5)), changes };
  });
}

/** `scheduleOf` gives a page's waits, each from the last one and what the check after it found. */
function month(pages: SimulatedPage[], scheduleOf: (index: number) => (lastMs: number, changed: boolean) => number) {
  const total = { fetches: 0, fresh: 0, weighted: 0 };
  const weights = pages.reduce((sum, { weight }) => sum + weight, 0);
  pages.forEach(({ weight, changes }, index) => {
    const nextWait = scheduleOf(index);
    let [atMs, waitMs, next, freshMs] = [0, nextWait(0, false), 0, 0];
    while (atMs < MONTH_MS) {
      const untilMs = Math.min(atMs + waitMs, MONTH_MS);
      const changeMs = changes[next] ?? Infinity;
      freshMs += Math.min(changeMs, untilMs) - atMs;
      while ((changes[next] ?? Infinity) <= untilMs) next++;
      if (untilMs < MONTH_MS) total.fetches++;
      [atMs, waitMs] = [untilMs, nextWait(waitMs, changeMs <= untilMs)];
    }
    total.fresh += freshMs / MONTH_MS / pages.length;
    total.weighted += (weight * freshMs) / MONTH_MS / weights;
  });
  return total;
}

for (const [title, fastestMs, slowestMs] of [
  ['an hour to a year', HOUR_MS, 365 * DAY_MS],
  ['a day to a year', DAY_MS, 365 * DAY_MS],
] as const) {
  test(`the learned schedule is fresher than round-robin where changes come ${title} apart`, (t) => {
    const pages = simulatedPages(fastestMs, slowestMs);
    const learned = month(pages, (index) => {
      let evidence = NO_EVIDENCE;
      return (lastMs, changed) => {
        if (lastMs > 0) evidence = observed(evidence, lastMs, changed);
        return intervalMs(evidence, pages[index]?.weight ?? 0);
      };
    });
    // Round-robin at its best: the same fetches, each page's share spread evenly over the month.
    const [each, spare] = [Math.floor(learned.fetches / pages.length), learned.fetches % pages.length];
    const even = month(pages, (index) => () => Math.ceil(MONTH_MS / (each + 1 + Number(index < spare))));
    t.log(JSON.stringify({ learned, even }));
    t.is(even.fetches, learned.fetches);
    t.true(learned.fresh > even.fresh);
    t.true(learned.weighted > even.weighted);
  });
}

const DATE = 'Thu, 01 Jan 2026 00:00:00 GMT';
test('a lifetime is read from the cache headers', (t) => {
  for (const [headers, lifetimeMs] of [
    [['Cache-Control', 'public, max-age=60', 'Age', '10'], 50_000],
    [['Cache-Control', 's-maxage=60'], undefined],
    [['Cache-Control', 'max-age=60, no-cache'], 0],
    [['Date', DATE, 'Expires', 'Thu, 01 Jan 2026 01:00:00 GMT'], HOUR_MS],
    [['Date', DATE, 'Expires', 'never'], 0],
    [['Date', DATE, 'Expires', '3600'], 0],
    [['Expires', 'Thu, 01 Jan 2026 03:00:00 GMT'], 2 * HOUR_MS],
    [['Date', 'today', 'Expires', 'Thu Jan  1 03:00:00 2026'], 2 * HOUR_MS],
    [['Expires', DATE], 0],
  ] as const) {
    const head = { httpVersion: '1.1', status: 200, statusText: 'OK', headers: [...headers] };
    const facts = cacheFactsOf(head, Date.parse(DATE) + HOUR_MS);
    t.is(facts?.lifetimeMs, lifetimeMs, headers.join(' '));
  }
});

test('a long history lengthens the interval', (t) => {
  const result: Result = { outcome: 'FETCHED', stamp: [1, 1], atMs: 0, attempts: 1 };
  const dueWith = (length: number) => {
    const record: UrlRecord = {
      url: 'http://a.test/',
      claims: [{ role: 'PAGE', seed: 'http://a.test/', depth: 0 }],
      arrival: 1,
      captures: new Array(length),
    };
    return dueAtMs(record, result, { id: 1, pages: 'due', startedAtMs: 0, watch: true, everyMs: 1000 });
  };
  t.deepEqual([1, 1000, 1500, 2000].map(dueWith), [1000, 1000, 2000, 4000]);
});
