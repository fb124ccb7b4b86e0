// Gives each finding the pages that have its link.
import { createFrom } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';

// A link in a site's menu is on every page. Past this many, its pages are only counted.
const MAX_SOURCES = 1000;

export type Source = Readonly<{ url: string; text: string; line?: number }>;
export type Sources = { from: Source[]; fromCount: number };

/** It is about the links to `key` that have `fragment`, or about all of them where that is null. */
export type About<Found> = Readonly<{ found: Found; key: string; fragment: string | null }>;

/** The line of each href in the page at `url`. */
export type FindLines = (url: string, charset: string, hrefs: ReadonlySet<string>) => Promise<Map<string, number>>;

type Row = Readonly<{ json: string | null; url: string; fragment: string; text: string; line: number | null }>;

const FOUND_LINKS = `
  CREATE VIEW found_links AS
  SELECT number, source_key, source_url AS url, link.fragment, position, href, text
  FROM checked_links link JOIN (FROM findings WHERE fragment IS NULL) USING (key)
  UNION ALL
  SELECT number, source_key, source_url, fragment, position, href, text
  FROM checked_links JOIN (FROM findings WHERE fragment IS NOT NULL) USING (key, fragment)`;

const HREFS = `
  SELECT url, coalesce(charset, 'utf-8') AS charset, href FROM (SELECT DISTINCT source_key AS key, url, href FROM found_links)
  LEFT JOIN (SELECT key, charset FROM urls WHERE links > 0 OR outcome = 'FETCHED') USING (key) ORDER BY url`;

// Each finding's own row, and then its links.
const ROWS = `
  SELECT json, url, fragment, text, line FROM (
    SELECT number, json, '' AS url, '' AS fragment, 0 AS position, '' AS text, NULL AS line FROM findings
    UNION ALL
    SELECT number, NULL, url, fragment, position, text, line FROM found_links LEFT JOIN lines USING (url, href))
  ORDER BY number, url, fragment, position`;

/** Makes the table `findings`, numbered in the order given, and the view `found_links`. */
export async function saveFindings(tables: Tables, findings: AsyncIterable<About<object>>): Promise<void> {
  async function* numbered() {
    let number = 0;
    for await (const { found, key, fragment } of findings) yield [number++, JSON.stringify(found), key, fragment];
  }
  await createFrom(tables, 'findings', 'number DOUBLE, json VARCHAR, key VARCHAR, fragment VARCHAR', numbered());
  await tables.run(FOUND_LINKS);
}

/** In the order given. A page is listed once, with the text and line of its first link to each fragment that sorts last. */
export async function* withSources<Found extends object>(
  tables: Tables,
  findings: AsyncIterable<About<Found>>,
  findLines?: FindLines,
): AsyncIterable<Found & Sources> {
  await saveFindings(tables, findings);
  await createFrom(tables, 'lines', 'url VARCHAR, href VARCHAR, line DOUBLE', linesOf(tables, findLines));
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

/** Page by page, so that each is read once. */
async function* linesOf(tables: Tables, findLines: FindLines | undefined): AsyncIterable<[string, string, number]> {
  if (!findLines) return;
  let page = { url: '', charset: '', hrefs: new Set<string>() };
  const rows = async function* ({ url, charset, hrefs }: typeof page): AsyncIterable<[string, string, number]> {
    for (const [href, line] of hrefs.size > 0 ? await findLines(url, charset, hrefs) : []) yield [url, href, line];
  };
  for await (const { url, charset, href } of tables.stream<Record<'url' | 'charset' | 'href', string>>(HREFS)) {
    if (url !== page.url) {
      yield* rows(page);
      page = { url, charset, hrefs: new Set() };
    }
    page.hrefs.add(href);
  }
  yield* rows(page);
}

function addLink(sources: Sources, { url, fragment, text, line }: Row, last: Row | undefined): void {
  const source = line === null ? { url, text } : { url, text, line };
  if (url !== last?.url) {
    if (++sources.fromCount <= MAX_SOURCES) sources.from.push(source);
    return;
  }
  const listed = sources.from[sources.fromCount - 1];
  if (listed && fragment !== last.fragment && text > listed.text) sources.from[sources.fromCount - 1] = source;
}
