// A site's scores from all of its read pages, or from the first of them.
import { firstPages, partOf } from './graph.js';
import { AGREED, agreementOf, smallerSize } from './rule.js';
import { bestFirst, scorePages } from './scores.js';
import type { Site } from './site.js';

type Scored = Readonly<{ url: string; score: number }>;
/** `scored` has its best first. `spare` pages were read, but a smaller sample does without them. */
export type Model = Readonly<{ scored: readonly Scored[]; spare: readonly string[]; edge: readonly string[] }>;
/** `size` is what `modelOf` takes. The pages that must be in come on top of it. */
export type Trial = Readonly<{ size: number; scored: number; agreement: number; kept: boolean }>;

export function modelOf(site: Site, size = Number.POSITIVE_INFINITY): Model {
  const read = site.graph.links.length;
  const ifRead = (nodes: readonly number[] = []): number[] => nodes.filter((node) => node < read);
  const pages = firstPages(Math.min(size, read), ifRead(site.must), (page) => ifRead(site.needs[page]));
  const scores = scorePages(pages.length === read ? site.graph : partOf(site.graph, pages).graph);
  const inSample = new Set(pages);
  const urlOf = (index: number): string => site.urls[pages[index] as number] as string;
  return {
    scored: bestFirst(scores).map((index) => ({ url: urlOf(index), score: scores[index] as number })),
    spare: site.urls.slice(0, read).filter((_, page) => !inSample.has(page)),
    edge: site.urls.slice(read),
  };
}

export const rankingOf = ({ scored }: Model): string[] => scored.map(({ url }) => url);

/** Ever smaller samples, until one does worse. Each is held against all that was read, so losses cannot add up. */
export function* smallerSamples(site: Site): Iterable<Trial> {
  const reference = rankingOf(modelOf(site));
  for (let size = smallerSize(reference.length); size !== undefined; size = smallerSize(size)) {
    const ranking = rankingOf(modelOf(site, size));
    if (ranking.length === reference.length) continue;
    const agreement = agreementOf(ranking, reference);
    yield { size, scored: ranking.length, agreement, kept: agreement >= AGREED };
    if (agreement < AGREED) return;
  }
}
