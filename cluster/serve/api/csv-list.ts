// A whole list as one CSV file, for `?format=csv`.
import { csvOf } from '../../answers/export/csv.js';
import type { Rows } from '../../answers/sql/session.js';
import { MAX_LIMIT, type Paged } from './paging.js';
import { lacking, refusal } from './problem.js';
import { Download } from './reply.js';
import type { Route, Served } from './route.js';

export const CSV_TYPE = 'text/csv; charset=utf-8';

/** `columns` are fields of the list's items. Without `rows` of its own, the list is read page by page. */
export type CsvList = Readonly<{
  name: string;
  columns: readonly string[];
  rows?(served: Served, query: URLSearchParams): AsyncIterable<Rows>;
}>;

type Listed = Paged<Record<string, unknown>> & { missingShards?: string[] };

export function listAsCsv(route: Route, list: CsvList, served: Served, query: URLSearchParams): Download {
  if (query.get('format') !== 'csv') throw refusal('BAD_PARAMETER', 'format: Give csv, or leave it out for JSON.');
  const rows = list.rows?.(served, query) ?? pagesOf(route, list, served, query);
  return new Download(`${list.name}.csv`, CSV_TYPE, csvOf(rows));
}

async function* pagesOf(
  route: Route,
  { columns }: CsvList,
  served: Served,
  asked: URLSearchParams,
): AsyncIterable<Rows> {
  const query = new URLSearchParams(asked);
  query.set('limit', String(MAX_LIMIT));
  query.delete('cursor');
  for (;;) {
    const { items, next, missingShards } = (await route.answer(served, { query, body: {} })) as Listed;
    if (missingShards) throw lacking(missingShards);
    yield { names: [...columns], rows: items.map((item) => columns.map((name) => item[name] ?? null)) };
    if (next === null) return;
    query.set('cursor', next);
  }
}
