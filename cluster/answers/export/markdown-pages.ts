// Each fetched page as a Markdown document.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import { pageMarkdown } from '../../../src/content/dom/page-text.js';
import type { Choice } from '../../../src/content/dom/selector.js';
import type { Client } from '../../client/client.js';
import { documentsOf } from '../../client/documents.js';
import { PROSE_TYPES } from './page-table.js';

export type MarkdownPage = Readonly<{ url: string; markdown: string }>;

/** `onEmpty` hears of each page of which the choice leaves nothing. */
export async function* markdownPages(
  client: Client,
  { filter, choice }: Readonly<{ filter: PageFilter; choice: Choice }>,
  onEmpty: () => void,
): AsyncIterable<MarkdownPage> {
  for await (const { page, body } of documentsOf(client, filter, { bodies: PROSE_TYPES })) {
    if (body === undefined || page.outcome !== 'FETCHED') continue;
    const markdown = pageMarkdown(body, page, page.fetchedAtMs ?? 0, choice);
    if (markdown === undefined) onEmpty();
    else yield { url: page.url, markdown };
  }
}
