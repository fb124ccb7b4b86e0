// When a sample is large enough. The true scores are unknown, so accuracy is measured by agreement: how many of the
// top pages a smaller sample had already found. The constants were fitted to the sites that docs/sample.md names.

export const TOP = 50;
const FIRST_SIZE = 2 * TOP;
// The graph is held in memory, at up to 12 bytes a link while it is scored.
export const MAX_SIZE = 100_000;
const GROWTH = 1.25;
/** The least agreement at which two samples do equally well. */
export const AGREED = 0.92;
// The hubs of a large site come first and agree with each other, long before any ordinary page has had its say. So
// agreement counts only once the sample has this share of the known URLs, or this many pages.
const CREDIBLE_SHARE = 0.2;
const CREDIBLE_SIZE = 2000;

export type Round = Readonly<{
  /** Pages asked for, as --max-pages counts them. */
  pages: number;
  scored: number;
  edge: number;
  /** The share of its top pages that were the round before's too. The first round has none. */
  agreement?: number;
}>;

type Decision = Readonly<{ size: number } | { stop: 'stable' | 'whole-site' | 'max-pages' }>;

export function decide(rounds: readonly Round[], maxPages = MAX_SIZE): Decision {
  const ceiling = Math.min(maxPages, MAX_SIZE);
  const last = rounds.at(-1);
  if (!last) return { size: Math.min(FIRST_SIZE, ceiling) };
  if (last.edge === 0) return { stop: 'whole-site' };
  const credible = Math.min(CREDIBLE_SIZE, CREDIBLE_SHARE * (last.pages + last.edge));
  const before = rounds.at(-2)?.pages ?? 0;
  // A round that --max-pages cut short agrees with the one before merely by being like it.
  const hasGrown = last.pages >= Math.floor(GROWTH * before);
  if (hasGrown && before >= credible && (last.agreement ?? 0) >= AGREED) return { stop: 'stable' };
  if (last.pages >= ceiling) return { stop: 'max-pages' };
  const wanted = Math.max(GROWTH * last.pages, Math.min(2 * last.pages, credible), FIRST_SIZE);
  return { size: Math.min(ceiling, Math.ceil(wanted)) };
}

/** Both lists have their best first. */
export function agreementOf<Page>(ranking: readonly Page[], other: readonly Page[]): number {
  const [top, others] = [ranking.slice(0, TOP), new Set(other.slice(0, TOP))];
  return top.filter((page) => others.has(page)).length / Math.max(1, top.length, others.size);
}

/** The size that a later pass tries next, if any. */
export function smallerSize(size: number): number | undefined {
  const smaller = Math.floor(size / GROWTH);
  return smaller >= FIRST_SIZE ? smaller : undefined;
}
