// Each fetched page as a Markdown document.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Choice } from '../../../src/content/dom/selector.js';
import { readContent } from '../../../src/content/read/content.js';
import { PROSE_TYPES } from '../../../src/content/read/types.js';
import { worded } from '../../../src/reasons/reason.js';
import type { Client } from '../../client/client.js';
import { documentsOf } from '../../client/documents.js';

export type MarkdownPlan = Readonly<{ filter: PageFilter; choice: Choice; links: boolean }>;
export type MarkdownPage = Readonly<{ url: string; markdown: string }>;

/** `onEmpty` hears of each page of which the choice leaves nothing, and of each PDF without text, with `why`. */
export async function* markdownPages(
  client: Client,
  { filter, choice, links }: MarkdownPlan,
  onEmpty: (why?: string) => void,
): AsyncIterable<MarkdownPage> {
  for await (const { page, body } of documentsOf(client, filter, { bodies: PROSE_TYPES })) {
    if (body === undefined || page.outcome !== 'FETCHED') continue;
    const content = await readContent(body, page, choice);
    const markdown = content.markdown(page.fetchedAtMs ?? 0, { links });
    if (content.fault) onEmpty(`${page.url}: ${worded(content.fault)}`);
    else if (markdown === undefined) onEmpty();
    else yield { url: page.url, markdown };
  }
}
