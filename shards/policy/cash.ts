// The estimate behind --order importance, after OPIC (Abiteboul, Preda and Cobena, 2003): a fetched page shares its
// cash among its links, and the richest URL in a host's queue goes next. OPIC fetches a page again to pass on what it
// gets later. A crawl does not, so each page adds an allowance of its own, as a jump does in PageRank.

const SEED_CASH = 1;
const DAMPING = 0.85;
// Small beside a seed's cash, or any chain of next-page links would outbid the pages that the seed links to.
const ALLOWANCE = 0.01;
// A queue entry is rewritten only when its URL's cash has grown by a step, which is 19%.
const STEPS_PER_DOUBLING = 4;
const MOST_DOUBLINGS = 32;

/** What a fetched page has to give. */
export function purseOf(cash: number, isSeed: boolean): number {
  return ALLOWANCE + DAMPING * (cash + (isSeed ? SEED_CASH : 0));
}

/** Two characters that sort the richest first. */
export function standingOf(cash: number): string {
  const doublings = Math.min(MOST_DOUBLINGS, Math.max(-MOST_DOUBLINGS, Math.log2(cash)));
  const steps = Math.ceil((MOST_DOUBLINGS - doublings) * STEPS_PER_DOUBLING);
  return steps.toString(36).padStart(2, '0');
}
