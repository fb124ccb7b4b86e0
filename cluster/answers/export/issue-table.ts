// A row for each fault that the site audit finds. The audit reads the whole crawl; the filter picks among its findings.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { auditIssues } from '../report/audit.js';
import type { Row, Table } from './table.js';

export function issueTable(client: Client, chosen: Client, filter: PageFilter): Table {
  return { columns: { url: 'text', kind: 'text', detail: 'text' }, rows: issueRows(client, chosen, filter) };
}

async function* issueRows(client: Client, chosen: Client, filter: PageFilter): AsyncIterable<Row> {
  const { outcomes, statuses, hosts, include, exclude } = filter;
  if (chosen === client && [outcomes, statuses, hosts, include, exclude].every((list) => list.length === 0))
    return yield* auditIssues(client);
  const wanted = new Set<string>();
  for await (const { url } of chosen.pages(filter)) wanted.add(url);
  for await (const issue of auditIssues(client)) if (wanted.has(issue.url)) yield issue;
}
