type Ranked = Readonly<{ url: string; score: number; digest: string }>;

/** The best first, with one page for each digest. Of equals, the shortest URL wins. */
export function bestOf<Hit extends Ranked>(hits: readonly Hit[], limit: number): Hit[] {
  const seen = new Set<string>();
  return [...hits]
    .sort((a, b) => b.score - a.score || a.url.length - b.url.length || (a.url < b.url ? -1 : 1))
    .filter(({ digest }) => !seen.has(digest) && seen.add(digest))
    .slice(0, limit);
}
