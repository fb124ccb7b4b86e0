// A row for each link of each page that the filter takes.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { documentsOf } from '../../client/documents.js';
import type { Row, Table } from './table.js';

export function linkTable(client: Client, filter: PageFilter): Table {
  const columns = { from: 'text', to: 'text', kind: 'text', text: 'text', rel: 'text', href: 'text' } as const;
  return { columns, rows: linkRows(client, filter) };
}

async function* linkRows(client: Client, filter: PageFilter): AsyncIterable<Row> {
  for await (const { page, links } of documentsOf(client, filter, { links: true })) {
    for (const { address, kind, text, rel, href } of links)
      yield { from: page.url, to: address?.url, kind, text, rel, href };
  }
}
