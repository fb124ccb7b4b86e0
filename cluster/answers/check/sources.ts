// Gives each finding the pages that have its link.
import { createFrom } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';

// A link in a site's menu is on every page. Past this many, its pages are only counted.
const MAX_SOURCES = 1000;

export type Source = Readonly<{ url: string; text: string }>;
export type Sources = { from: Source[]; fromCount: number };

/** It is about the links to `key` that have `fragment`, or about all of them where that is null. */
export type About<Found> = Readonly<{ found: Found; key: string; fragment: string | null }>;

type Row = Readonly<{ json: string | null; url: string; fragment: string; text: string }>;

// Each finding's own row, and then its links.
const ROWS = `
  SELECT json, url, fragment, text FROM (
    SELECT number, json, '' AS url, '' AS fragment, 0 AS position, '' AS text FROM findings
    UNION ALL
    SELECT number, NULL, source_url, link.fragment, position, text
    FROM checked_links link JOIN (FROM findings WHERE fragment IS NULL) USING (key)
    UNION ALL
    SELECT number, NULL, source_url, fragment, position, text
    FROM checked_links JOIN (FROM findings WHERE fragment IS NOT NULL) USING (key, fragment))
  ORDER BY number, url, fragment, position`;

/** In the order given. A page is listed once, with the text of its first link to each fragment that sorts last. */
export async function* withSources<Found extends object>(
  tables: Tables,
  findings: AsyncIterable<About<Found>>,
): AsyncIterable<Found & Sources> {
  async function* numbered() {
    let number = 0;
    for await (const { found, key, fragment } of findings) yield [number++, JSON.stringify(found), key, fragment];
  }
  await createFrom(tables, 'findings', 'number DOUBLE, json VARCHAR, key VARCHAR, fragment VARCHAR', numbered());
  let finding: (Found & Sources) | undefined;
  let last: Row | undefined;
  for await (const rows of tables.batches<Row>(ROWS)) {
    for (const row of rows) {
      if (row.json !== null) {
        if (finding) yield finding;
        finding = { ...JSON.parse(row.json), from: [], fromCount: 0 };
      } else if (finding) addLink(finding, row, last);
      last = row;
    }
  }
  if (finding) yield finding;
}

function addLink(sources: Sources, { url, fragment, text }: Row, last: Row | undefined): void {
  if (url !== last?.url) {
    if (++sources.fromCount <= MAX_SOURCES) sources.from.push({ url, text });
    return;
  }
  const listed = sources.from[sources.fromCount - 1];
  if (listed && fragment !== last.fragment && text > listed.text) sources.from[sources.fromCount - 1] = { url, text };
}
