// A list that is a query over a crawl's open tables: sorted, and then paged or streamed whole.
import { literal, type Row } from '../../../shards/tables/duck.js';
import type { PassName } from '../../answers/lists/derived.js';
import { siteNamed } from '../../client/typed-filter.js';
import type { Tables } from '../../tables/tables.js';
import type { CsvList } from './csv-list.js';
import { listsOf, type Need } from './open-lists.js';
import { offsetOf, pageByKey, windowOf } from './paging.js';
import { lacking, refusal } from './problem.js';
import type { Route, Served } from './route.js';

export type TableList = Readonly<{
  pass?: PassName;
  /** Without an order. */
  select(query: URLSearchParams, tables: Tables): string | Promise<string>;
  /** For each field that `sort` may name, its SQL. */
  sorts: Readonly<Record<string, string>>;
  /** Where no `sort` is given, and among equals. */
  order: string;
  /** A filter that SQL cannot apply. */
  keeps?(query: URLSearchParams, tables: Tables): ((row: Row) => boolean) | undefined;
  item?(row: Row): Row;
}>;

/** A condition for each of these parameters that is given, all of which must hold. */
export function where(query: URLSearchParams, conditions: Record<string, (value: string) => string>): string {
  const given = Object.entries(conditions).flatMap(([name, condition]) => {
    const values = query.getAll(name).filter(Boolean);
    if (values.some((value) => value.includes('\0'))) throw refusal('BAD_PARAMETER', `${name}: Leave out the %00.`);
    return values.length > 0 ? `(${values.map(condition).join(' OR ')})` : [];
  });
  return given.join(' AND ') || 'true';
}

export const equals = (column: string) => (value: string) => `${column} = ${literal(value)}`;
export const inSite = (value: string): string =>
  `site = ${literal(siteNamed(value, (fault) => refusal('BAD_PARAMETER', `site: ${fault}`)))}`;

/** In any case, and whether or not a URL's accents are typed with percent signs. */
export function contains(...columns: string[]) {
  return (value: string): string => {
    const readings = columns.flatMap((column) => [
      column,
      `if(contains(${column}, '%'), try(url_decode(${column})), '')`,
    ]);
    return readings.map((text) => `contains(lower(${text}), lower(${literal(value)}))`).join(' OR ');
  };
}

export function among(name: string, known: readonly string[]) {
  return (value: string): string => {
    const values = value.split(',');
    if (values.every((one) => known.includes(one))) return `${name} IN (${values.map(literal)})`;
    throw refusal('BAD_PARAMETER', `${name}: Give any of ${known.join(', ')}.`);
  };
}

async function sqlOf({ select, sorts, order }: TableList, query: URLSearchParams, tables: Tables): Promise<string> {
  const sort = query.get('sort');
  const field = sort?.replace(/^-/, '') ?? '';
  if (sort && !Object.hasOwn(sorts, field))
    throw refusal(
      'BAD_PARAMETER',
      `sort: Give one of ${Object.keys(sorts).join(', ')}, with or without a - before it.`,
    );
  const first = sort ? `${sorts[field]} ${sort === field ? 'ASC' : 'DESC'} NULLS LAST, ` : '';
  return `${await select(query, tables)} ORDER BY ${first}${order}`;
}

export async function withLists({ access }: Served, need: Need, question: (tables: Tables) => Promise<object>) {
  const { tables, missing, release } = await listsOf(access).lease(need);
  try {
    const answer = await question(tables);
    return missing.size > 0 ? { ...answer, missingShards: [...missing] } : answer;
  } finally {
    release();
  }
}

export async function pageOf(list: TableList, query: URLSearchParams, tables: Tables) {
  const window = windowOf(query);
  let position = offsetOf(window);
  const keeps = list.keeps?.(query, tables);
  const sql = `${await sqlOf(list, query, tables)} ${keeps ? '' : `LIMIT ${window.limit + 1}`} OFFSET ${position}`;
  async function* placed() {
    for await (const row of tables.stream(sql)) {
      position++;
      if (keeps?.(row) ?? true) yield { row, position };
    }
  }
  const { items, next } = await pageByKey(placed(), window.limit, (item) => String(item.position));
  return { items: items.map(({ row }) => list.item?.(row) ?? row), next };
}

export const needOf = ({ pass }: TableList, query: URLSearchParams): Need => ({
  pass,
  isLaterPage: Boolean(query.get('cursor')),
});

export function answerOf(list: TableList): Route['answer'] {
  return (served, { query }) => withLists(served, needOf(list, query), (tables) => pageOf(list, query, tables));
}

export function csvOfList(name: string, columns: readonly string[], list: TableList): CsvList {
  async function* rows({ access }: Served, query: URLSearchParams) {
    const { tables, missing, release } = await listsOf(access).lease({ pass: list.pass });
    try {
      if (missing.size > 0) throw lacking(missing);
      const keeps = list.keeps?.(query, tables) ?? (() => true);
      let isEmpty = true;
      for await (const batch of tables.batches(await sqlOf(list, query, tables))) {
        const items = batch.filter(keeps).map((row) => list.item?.(row) ?? row);
        isEmpty = false;
        yield { names: columns, rows: items.map((item) => columns.map((column) => item[column] ?? null)) };
      }
      if (isEmpty) yield { names: columns, rows: [] };
    } finally {
      release();
    }
  }
  return { name, columns, rows };
}
