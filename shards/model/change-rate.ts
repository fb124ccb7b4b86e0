// How long a page is left alone, from how often it changes and how much it matters.
//
// Changes are taken to come at random, at a rate r. Asked every I, a copy is fresh for (1 - e^-rI) / rI of the time.
// Requests are best spent where one more buys the same weighted freshness on every page, which is where
//   weight * (1 - (1 + rI) e^-rI) / r
// is one constant. So the interval goes with the root of the time between changes, not in proportion to it, and it
// grows again for a page that changes too fast for any copy to stay fresh.
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

export const MIN_INTERVAL_MS = HOUR_MS;
const MAX_INTERVAL_MS = 21 * DAY_MS;
/** What is assumed of a page that says nothing of its age. */
export const USUAL_CHANGE_MS = 7 * DAY_MS;

// The constant above. With it, a seed that changes weekly is asked for about daily.
const PRICE_MS = 0.065 * DAY_MS;
// Past this share of the most that a request can buy, the page is outrunning us.
const OUTRUN = 0.9;
// The first guess counts as half a change.
const PRIOR_CHANGES = 0.5;
// The last 20 or so checks decide, so that a page can change its ways.
const MEMORY = 0.95;

/** Checks, those of them that found a change, and the time that they cover. Older ones count for less. */
export type Evidence = Readonly<{ checks: number; changes: number; spanMs: number }>;
export const NO_EVIDENCE: Evidence = { checks: 0, changes: 0, spanMs: 0 };

export function observed({ checks, changes, spanMs }: Evidence, sinceMs: number, hasChanged: boolean): Evidence {
  const faded = (count: number): number => Math.round(count * MEMORY * 1000) / 1000;
  return {
    checks: faded(checks) + 1,
    changes: faded(changes) + Number(hasChanged),
    spanMs: Math.round(spanMs * MEMORY + Math.max(0, sinceMs)),
  };
}

/** `guessMs` is the time between changes that is expected before any check. `weight` is 1 for a seed. */
export function intervalMs({ checks, changes, spanMs }: Evidence, weight: number, guessMs = USUAL_CHANGE_MS): number {
  // A check sees one change where there may have been several.
  const likelyChanges = -checks * Math.log((checks - changes + 0.5) / (checks + 0.5));
  const rate = (likelyChanges + PRIOR_CHANGES) / (spanMs + PRIOR_CHANGES * guessMs);
  const share = (PRICE_MS * rate) / weight;
  const bestMs = (changesBetweenChecks(Math.min(share, OUTRUN)) / rate) * Math.max(1, share / OUTRUN) ** 2;
  return Math.round(Math.min(MAX_INTERVAL_MS, Math.max(MIN_INTERVAL_MS, bestMs)));
}

/** Solves 1 - (1 + x) e^-x = share, by Newton's method on its logarithm. */
function changesBetweenChecks(share: number): number {
  const target = -Math.log1p(-share);
  let x = Math.sqrt(2 * target) + target;
  for (let step = 0; step < 4; step++) x -= ((x - Math.log1p(x) - target) * (1 + x)) / x;
  return x;
}

/**
 * Stands in for rank. PageRank needs the whole graph, which no shard has, and a page passes only a share of its rank
 * to each page that it links to, so rank falls with the distance from the seeds.
 */
export const weightAt = (depth: number): number => 1 / (1 + Math.min(depth, 7));
