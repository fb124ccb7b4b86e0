// A row for each fault that the site audit finds. The audit reads the whole crawl; the filter picks among its findings.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Client } from '../../client/client.js';
import { auditIssues } from '../report/audit.js';
import type { Row, Table } from './table.js';

export function issueTable(client: Client, filter: PageFilter): Table {
  return { columns: { url: 'text', kind: 'text', detail: 'text' }, rows: issueRows(client, filter) };
}

async function* issueRows(client: Client, filter: PageFilter): AsyncIterable<Row> {
  const { outcomes, statuses, hosts, include, exclude } = filter;
  if ([outcomes, statuses, hosts, include, exclude].every((list) => list.length === 0))
    return yield* auditIssues(client);
  const wanted = new Set<string>();
  for await (const { url } of client.pages(filter)) wanted.add(url);
  for await (const issue of auditIssues(client)) if (wanted.has(issue.url)) yield issue;
}
