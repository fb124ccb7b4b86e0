// Each fetched page as a Markdown document.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import { pageMarkdown } from '../../../src/content/dom/page-text.js';
import type { Choice } from '../../../src/content/dom/selector.js';
import type { Client } from '../../client/client.js';
import { documentsOf } from '../../client/documents.js';
import { markdownPath } from './file-name.js';
import { PROSE_TYPES } from './page-table.js';

/** `markdown` is absent where the choice leaves nothing of the page. */
type MarkdownPage = Readonly<{ path: string; markdown?: string }>;

export async function* markdownPages(client: Client, filter: PageFilter, choice: Choice): AsyncIterable<MarkdownPage> {
  for await (const { page, body } of documentsOf(client, filter, { bodies: PROSE_TYPES })) {
    if (body === undefined || page.outcome !== 'FETCHED') continue;
    yield { path: markdownPath(page.url), markdown: pageMarkdown(body, page, page.fetchedAtMs ?? 0, choice) };
  }
}
