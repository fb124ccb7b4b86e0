// The pages that an export takes, as a condition in SQL.
import type { Page, PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import { pageTest, prefixesOf } from '../../../shards/reader/page-filter.js';
import { literal } from '../../../shards/tables/duck.js';
import { pageOfRow } from '../../../shards/tables/schema.js';
import type { Choice } from '../../../src/content/dom/selector.js';
import type { Client } from '../../client/client.js';
import { createFrom } from '../../tables/bulk.js';
import { type Tables, type TablesOptions, withTables } from '../../tables/tables.js';

export type Narrowing = TablesOptions &
  Readonly<{
    filter: PageFilter;
    choice: Choice;
    /** Only the pages that were added or changed since then. */
    sinceMs?: number;
    /** Without the pages that name another fetched page as their canonical. */
    canonicalOnly?: boolean;
  }>;

export const EVERY_ROW = 'true';

// Canonicals and redirects in a row. A page with a longer way is kept.
const MAX_STEPS = 20;

// Pages that name each other in a ring are no variants, or none of them would be left.
const VARIANTS = `
  CREATE TABLE variants AS
  WITH RECURSIVE canonicals AS (
    SELECT source_key AS key, arg_min_null(target_key, position) AS canonical
    FROM page_links WHERE kind = 'canonical' GROUP BY source_key
  ), steps AS MATERIALIZED (
    SELECT key, outcome = 'FETCHED' AS is_page, nullif(if(is_page, canonical, redirect_key), key) AS next
    FROM urls LEFT JOIN canonicals USING (key) WHERE outcome IN ('FETCHED', 'REDIRECTED')
  ), walk (own, here, way, has_met_page) AS (
    SELECT key, next, [key], false FROM steps WHERE next IS NOT NULL
    UNION ALL
    SELECT own, next, list_append(way, here), has_met_page OR coalesce(is_page, false)
    FROM walk LEFT JOIN steps ON key = here
    WHERE here IS NOT NULL AND NOT list_contains(way, here) AND len(way) < ${MAX_STEPS}
  )
  SELECT own AS key FROM walk WHERE has_met_page AND (here IS NULL OR (here != own AND list_contains(way, here)))`;

/** A condition on `urls u`. */
export async function choose(client: Client, tables: Tables, narrowing: Narrowing): Promise<string> {
  const { filter, choice, sinceMs, canonicalOnly } = narrowing;
  const passes = pageTest(filter);
  const anyOf = (tests: string[]): string[] => (tests.length > 0 ? [`(${tests.join(' OR ')})`] : []);
  const tests = [
    ...anyOf(filter.outcomes.map((outcome) => `u.outcome = ${literal(outcome.toUpperCase())}`)),
    ...anyOf(filter.statuses.map((status) => `u.status::VARCHAR LIKE ${literal(status.replace(/x/gi, '_'))}`)),
    ...anyOf(prefixesOf(filter).map((prefix) => `starts_with(u.sort_key, ${literal(prefix)})`)),
  ];
  const condition = (): string => tests.join(' AND ') || EVERY_ROW;
  async function narrow(table: string, urls: AsyncIterable<[string]>): Promise<void> {
    await createFrom(tables, table, 'url VARCHAR', urls);
    tests.push(`u.url IN (FROM ${table})`);
  }
  async function* matching(): AsyncIterable<[string]> {
    for await (const pages of tables.batches<Page>(`SELECT url, outcome, status FROM urls u WHERE ${condition()}`))
      for (const page of pages) if (passes(page)) yield [page.url];
  }
  async function* news(): AsyncIterable<[string]> {
    const { changesOf } = await import('../changes/changes.js');
    for await (const { url, change } of changesOf(client, { ...choice, filter, sinceMs }))
      if (change === 'added' || change === 'changed') yield [url];
  }

  if (filter.site || filter.include.length + filter.exclude.length > 0) await narrow('matching', matching());
  if (sinceMs !== undefined) await narrow('news', news());
  if (canonicalOnly) {
    await tables.run(VARIANTS);
    tests.push('u.key NOT IN (FROM variants)');
  }
  return condition();
}

/** In the order of every listing, with the fields that lead to their stored copies. */
export async function* pagesWhere(tables: Tables, condition: string): AsyncIterable<Page> {
  const columns =
    'url, sort_key, outcome, type, charset, depth, title, bytes, fetched_at_ms, history_json, rendered_json';
  for await (const rows of tables.batches(`SELECT ${columns} FROM urls u WHERE ${condition} ORDER BY sort_key`))
    yield* rows.map(pageOfRow);
}

/** For the formats that need no table. They have none built unless the choice takes more than one record to tell. */
export function withChosenPages<Result>(
  client: Client,
  narrowing: Narrowing,
  use: (pages: AsyncIterable<Page>) => Promise<Result>,
): Promise<Result> {
  async function* listed(): AsyncIterable<Page> {
    for await (const page of client.pages(narrowing.filter)) {
      narrowing.signal?.throwIfAborted();
      yield page;
    }
  }
  if (narrowing.sinceMs === undefined && !narrowing.canonicalOnly) return use(listed());
  return withTables(client, async (tables) => use(pagesWhere(tables, await choose(client, tables, narrowing))), {
    ...narrowing,
    needs: 'links',
  });
}
