// Each fetched page as a Markdown document.
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { reread } from '../../client/reread.js';
import type { Plan } from './plan.js';

export type MarkdownPage = Readonly<{ url: string; markdown: string }>;

/** `onEmpty` hears of each page of which the choice leaves nothing, and of each PDF without text, with `why`. */
export async function* markdownPages(
  client: Client,
  pages: AsyncIterable<Page>,
  { select, remove, links }: Plan,
  onEmpty: (why?: string) => void,
): AsyncIterable<MarkdownPage> {
  for await (const [{ url }, { fault, text }] of reread(client, pages, { select, remove, markdown: { links } })) {
    if (fault) onEmpty(`${url}: ${fault}`);
    else if (text === undefined) onEmpty();
    else yield { url, markdown: text };
  }
}
