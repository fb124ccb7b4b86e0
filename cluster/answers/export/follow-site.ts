// Brings a folder in step with a crawl. Invariant: a file goes only on the site's own word that its page is gone or
// moved, never because the page is absent from an answer. So a filter, a missing shard or damage costs no file.
import type { Page, PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import type { Folder } from './folder.js';
import type { MarkdownPage } from './markdown-pages.js';

/** `kept` counts the other files that the folder has for the crawl's pages, whatever the reason. */
export type Tally = Readonly<{ written: number; kept: number; removed: number }>;

export async function followSite(
  client: Client,
  folder: Folder,
  pages: AsyncIterable<MarkdownPage>,
  { filter, prune }: Readonly<{ filter: PageFilter; prune: boolean }>,
): Promise<Tally> {
  let written = 0;
  for await (const { url, markdown } of pages) if (folder.write(url, markdown)) written++;

  let present = 0;
  let removed = 0;
  // A page that is gone no longer has the outcome and status by which it was chosen.
  for await (const page of client.pages({ ...filter, outcomes: [], statuses: [] })) {
    if (page.fetchedAtMs === undefined) continue;
    const hasFile = folder.has(page.url);
    for (const url of new Set([page.url, ...page.history.map((capture) => capture.url ?? page.url)])) {
      // The file of an earlier spelling goes once the present one has its own.
      const isStale = hasLeft(page) || (url !== page.url && hasFile);
      if (prune && isStale && folder.remove(url, page.fetchedAtMs)) removed++;
      else if (url === page.url ? hasFile : folder.has(url)) present++;
    }
  }
  // A shard can go missing between the two passes.
  return { written, kept: Math.max(0, present - written), removed };
}

const hasLeft = ({ outcome, status }: Page): boolean =>
  outcome === 'REDIRECTED' || (outcome === 'HTTP_ERROR' && (status === 404 || status === 410));
