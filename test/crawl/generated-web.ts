// Seeded sites with cycles, short cuts, redirects and dead links, and the means to compare two crawls of them.
import type { ExecutionContext } from 'ava';
import { seededRandom } from '../support/random.js';
import { shoalJson } from '../support/shoal.js';
import { linksTo, type Routes, redirect, type Site, startSite } from '../support/site.js';

/** Every page can be reached from `/0`. One link in four goes through a redirect. */
function generatedRoutes(seed: number, pages: number): Routes {
  const random = seededRandom(seed);
  const routes: Routes = { '/style.css': { headers: { 'content-type': 'text/css' }, body: 'p{}' } };
  for (let page = 0; page < pages; page++) {
    const targets = [2 * page + 1, 2 * page + 2, random.below(pages)].filter((target) => target < pages);
    const hrefs = targets.map((target) => (random.below(4) === 0 ? `/to-${target}` : `/${target}`));
    if (page % 9 === 4) hrefs.push(`/dead-${page}`);
    const noise = Array.from({ length: 200 }, () => random.next().toString(36)).join('');
    routes[`/${page}`] = `<link rel=stylesheet href=/style.css>${linksTo(...hrefs)}<p>${noise}`;
    routes[`/to-${page}`] = redirect(`/${page}`);
  }
  return routes;
}

export function startSites(t: ExecutionContext, count: number, pages: number): Promise<Site[]> {
  return Promise.all(
    Array.from({ length: count }, (_, index) => startSite(t, generatedRoutes(index, pages), `127.0.0.${index + 1}`)),
  );
}

export const seedsOf = (sites: readonly Site[]): string[] => sites.map((site) => site.url('/0'));

/** The URLs asked for since the last call, host by host in the order of asking. */
export function takeAsked(sites: readonly Site[]): string[] {
  const asked = sites.flatMap((site) => site.paths().map((path) => site.url(path)));
  for (const site of sites) site.asked.length = 0;
  return asked;
}

/** What does not depend on the time of a crawl. */
export async function pagesOf(dir: string): Promise<string[]> {
  const pages = await shoalJson('pages', '--dir', dir);
  return pages.map(({ url, outcome, status, depth, bytes }) => [url, outcome, status, depth, bytes].join(' ')).sort();
}
