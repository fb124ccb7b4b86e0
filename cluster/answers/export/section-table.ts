// A row for each heading's section of each page: the chunks that a search or embedding index takes.
import { pageSections } from '../../../src/content/dom/page-text.js';
import { readable } from '../../../src/content/read/readable.js';
import { PROSE_TYPES } from '../../../src/content/read/types.js';
import { worded } from '../../../src/reasons/reason.js';
import type { Client } from '../../client/client.js';
import { documentsOf } from '../../client/documents.js';
import type { MarkdownPlan } from './markdown-pages.js';
import type { Row, Table } from './table.js';

/** `note` hears why a PDF has no text. */
export function sectionTable(client: Client, plan: MarkdownPlan, note: (message: string) => void): Table {
  const columns = { url: 'text', title: 'text', headings: 'json', markdown: 'text' } as const;
  return { columns, rows: sectionRows(client, plan, note) };
}

async function* sectionRows(
  client: Client,
  { filter, choice, links }: MarkdownPlan,
  note: (message: string) => void,
): AsyncIterable<Row> {
  for await (const { page, body } of documentsOf(client, filter, { bodies: PROSE_TYPES })) {
    if (body === undefined || page.outcome !== 'FETCHED') continue;
    const source = await readable(body, page, choice);
    if (source.fault) note(`${page.url}: ${worded(source.fault)}`);
    const { title, sections } = pageSections(source.body, source.page, source.choice, { links });
    for (const { fragment, headings, markdown } of sections) {
      const url = fragment === '' ? page.url : new URL(`#${fragment}`, page.url).href;
      yield { url, title: title || undefined, headings, markdown };
    }
  }
}
