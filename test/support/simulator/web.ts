// A small web made from the seed, and a model of what crawling it must give. The model shares no code with the crawler.
import type { World } from './world.js';

export type Page = Readonly<{
  status: number;
  links?: readonly string[];
  location?: string;
  text?: string;
  takesMs: number;
  /** The first request is answered with a 503. */
  stumbles?: boolean;
  /** In seconds, sent with that 503. */
  retryAfter?: number;
  /** The URLs of a sitemap. */
  listed?: readonly string[];
  /** How often it has changed. It shows in the title and the ETag. */
  version?: number;
}>;
type Host = Readonly<{ crawlDelayMs: number; robotsUrl: string }>;
export type Web = Readonly<{ hosts: Map<string, Host>; pages: Map<string, Page>; seeds: string[] }>;
export type Fate = Readonly<{ outcome: string; depth: number }>;

export const NOT_FOUND: Page = { status: 404, takesMs: 20 };
export const isForbidden = (url: string): boolean => url.includes('/private/');

const PAGES_PER_HOST = 4;
// Longer than a lease, so that a shard which loses its lease has a request to give up.
const SLOW_PAGE_MS = 7000;

export function makeWeb(world: World): Web {
  const { pick, below } = world.random;
  const sites = Array.from({ length: world.between(4, 6) }, (_, index) => `site${index}-${below(1000)}.com`);
  const names = [...sites, `www.${sites[0]}`];
  const anyPage = () => `http://${pick(names)}/${below(PAGES_PER_HOST)}`;
  const anyLink = () =>
    world.chance(0.75) ? anyPage() : `http://${pick(names)}/${pick(['gone', 'moved', 'private/a'])}`;
  const web: Web = { hosts: new Map(), pages: new Map(), seeds: [`http://${names[0]}/0`, `http://${names[1]}/0`] };

  for (const name of names) {
    const crawlDelayMs = world.chance(0.3) ? 2000 : 0;
    const ownUrl = `http://${name}/robots.txt`;
    // A robots.txt that is kept on another site must be fetched by that site's shard.
    const robotsUrl = world.chance(0.2) ? `http://${pick(names)}/robots-of-${name}.txt` : ownUrl;
    const text = `User-agent: *\nDisallow: /private/\n${crawlDelayMs ? `Crawl-delay: ${crawlDelayMs / 1000}\n` : ''}`;
    web.hosts.set(name, { crawlDelayMs, robotsUrl });
    web.pages.set(ownUrl, { status: 301, location: robotsUrl, takesMs: 20 });
    web.pages.set(robotsUrl, { status: 200, text, takesMs: 20 });
    web.pages.set(`http://${name}/moved`, { status: 302, location: anyPage(), takesMs: 20 });
    for (let index = 0; index < PAGES_PER_HOST; index++) {
      const links = [`http://${name}/${(index + 1) % PAGES_PER_HOST}`, anyLink(), anyLink()];
      const takesMs = world.chance(0.05) ? SLOW_PAGE_MS : world.between(5, 400);
      const stumble = { stumbles: world.chance(0.05), retryAfter: pick([undefined, 3]) };
      web.pages.set(`http://${name}/${index}`, { status: 200, links, takesMs, ...stumble });
    }
  }
  if (world.chance(0.3)) addQuietSite(web, `quiet-${below(1000)}.com`, anyPage());
  return web;
}

/** A seed without links, and a sitemap that nothing names. While its host rests, a guess is all that is queued there. */
function addQuietSite({ hosts, pages, seeds }: Web, name: string, link: string): void {
  hosts.set(name, { crawlDelayMs: 0, robotsUrl: `http://${name}/robots.txt` });
  pages.set(`http://${name}/`, { status: 200, links: [], takesMs: 20 });
  pages.set(`http://${name}/sitemap.xml`, { status: 200, listed: [`http://${name}/listed`], takesMs: 20 });
  pages.set(`http://${name}/listed`, { status: 200, links: [link], takesMs: 20 });
  seeds.push(`http://${name}/`);
}

/** Some pages change, and link to new ones. No link goes, since a crawl keeps what it once found. */
export function revise(world: World, { pages }: Web): void {
  for (const [url, page] of [...pages]) {
    if (!page.links || !world.chance(0.3)) continue;
    const added = world.chance(0.4) ? [`${url}new`] : [];
    pages.set(url, { ...page, links: [...page.links, ...added], version: 1 });
    for (const link of added) pages.set(link, { status: 200, links: [], takesMs: 20 });
  }
}

export const titleOf = ({ version = 0 }: Page): string => `Version ${version}`;

export function bodyOf(page: Page): string {
  const { links, listed, text = '' } = page;
  if (listed)
    return `<?xml version="1.0"?><urlset>${listed.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;
  return links
    ? `<!doctype html><title>${titleOf(page)}</title>${links.map((url) => `<a href="${url}">link</a>`).join('')}`
    : text;
}

/** Every URL that the crawl must have a record of. A redirect's target has the depth of its source. */
export function modelCrawl({ pages, seeds }: Web, maxDepth = Number.POSITIVE_INFINITY): Map<string, Fate> {
  const fates = new Map<string, Fate>();
  const reach = (url: string, depth: number): void => {
    if (depth >= (fates.get(url)?.depth ?? Number.POSITIVE_INFINITY)) return;
    const { status, links = [], listed = [], location } = pages.get(url) ?? NOT_FOUND;
    const refusal = depth > maxDepth ? 'OVER_LIMIT' : isForbidden(url) ? 'ROBOTS_DISALLOWED' : undefined;
    fates.set(url, {
      depth,
      outcome: refusal ?? (location ? 'REDIRECTED' : status === 200 ? 'FETCHED' : 'HTTP_ERROR'),
    });
    if (refusal) return;
    if (location) reach(location, depth);
    for (const link of links) reach(link, depth + 1);
    for (const link of listed) reach(link, depth);
    const sitemap = new URL('/sitemap.xml', url).href;
    if (depth === 0 && pages.has(sitemap)) reach(sitemap, 1);
  };
  for (const seed of seeds) reach(seed, 0);
  return fates;
}
