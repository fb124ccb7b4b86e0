// Fetches a list of pages, in a crawl of its own that is then deleted, and says of each whether it links to a target.
import type { SeedBatch } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { ShoalError } from '../../../src/base/errors.js';
import { temporaryFolder } from '../../../src/base/temporary.js';
import { isVote } from '../../../src/content/links/votes.js';
import type { Given } from '../../../src/settings/settings.js';
import type { Client } from '../../client/client.js';
import { startCrawl } from '../../run/embedded/crawl.js';
import { type Backlink, backlinksOf, type LinkTarget } from './backlinks.js';

// The list, and a link for each page of it, are held in memory.
const MAX_SITES = 100_000;
const PAGES_ALONE: Given = { scope: 'page', assets: 'none', sitemaps: false };

export type SiteAnswer = Readonly<{
  /** As listed. */
  from: string;
  verdict: 'linked' | 'not-linked' | 'unverified';
  /** The page's first followed link to the target, or else its first. */
  link?: Backlink;
  /** Where the listed URL's redirects end. */
  page?: Page;
}>;

type SiteQuestion = Readonly<{
  target: LinkTarget;
  seeds: AsyncIterable<SeedBatch>;
  given: Given;
  signal?: AbortSignal;
}>;

/** In the list's order. What was not fetched by the time of an interrupt is `unverified`. */
export async function askSites({ target, seeds, given, signal }: SiteQuestion): Promise<SiteAnswer[]> {
  const { batches, listed } = await readList(seeds);
  const { path: dir, remove } = temporaryFolder('shoal-backlinks-');
  try {
    const crawl = await startCrawl({ dir, given: { ...given, ...PAGES_ALONE }, seeds: () => batches, signal });
    try {
      await crawl.ended;
      return await answersFor(crawl.client, listed, target);
    } finally {
      await crawl.close();
    }
  } finally {
    remove();
  }
}

async function readList(seeds: AsyncIterable<SeedBatch>): Promise<{ batches: SeedBatch[]; listed: Set<string> }> {
  const batches: SeedBatch[] = [];
  const listed = new Set<string>();
  for await (const batch of seeds) {
    const urls = batch.urls.filter((url) => !listed.has(url) && listed.add(url));
    if (urls.length > 0) batches.push({ ...batch, urls });
    if (listed.size <= MAX_SITES) continue;
    const message = `--sites takes at most ${MAX_SITES} URLs. Run shoal crawl --scope page --seeds FILE, and then shoal backlinks.`;
    throw new ShoalError('TOO_MANY_SITES', 'input', message);
  }
  return { batches, listed };
}

async function answersFor(client: Client, listed: Iterable<string>, target: LinkTarget): Promise<SiteAnswer[]> {
  const best = new Map<string, Backlink>();
  for await (const link of backlinksOf(client, target)) {
    const known = best.get(link.from);
    if (!known || (!isVote(known.kind, known.rel) && isVote(link.kind, link.rel))) best.set(link.from, link);
  }
  const answers: SiteAnswer[] = [];
  for (const from of listed) {
    const page = await landingOf(client, from);
    const link = page && best.get(page.url);
    // The part that was cut off may hold the link.
    const wasRead = page?.outcome === 'FETCHED' && !page.truncated;
    answers.push({ from, verdict: link ? 'linked' : wasRead ? 'not-linked' : 'unverified', link, page });
  }
  return answers;
}

async function landingOf(client: Client, url: string): Promise<Page | undefined> {
  const passed = new Set<string>();
  let page = await client.page(url);
  while (page?.outcome === 'REDIRECTED' && page.redirectTo !== undefined && !passed.has(page.url)) {
    passed.add(page.url);
    page = (await client.page(page.redirectTo)) ?? page;
  }
  return page;
}
