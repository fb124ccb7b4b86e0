// `GET /pages`. The shards give their URLs in one order; any other, and the filters that they lack, come from the tables.
import { literal } from '../../../shards/tables/duck.js';
import { pageOfRow } from '../../../shards/tables/schema.js';
import { fieldsIn } from '../../../src/base/page-row.js';
import { UrlFilter } from '../../../src/web/scope/patterns.js';
import { pageJson } from '../../client/page-row.js';
import { filterOf, pages as fromShards } from './reading.js';
import type { Route } from './route.js';
import { answerOf, contains, csvOfList, equals, inSite, type TableList, where } from './table-list.js';

const FIELDS = fieldsIn('list');
const columnOf = ([name, { type }]: (typeof FIELDS)[number]): string =>
  name.replace(/[A-Z]/g, '_$&').toLowerCase() + (type === 'time' ? '_ms' : '');

const CONDITIONS = {
  site: inSite,
  contains: contains('url', 'title'),
  type: equals(`coalesce(nullif(type, ''), 'unknown')`),
  depth: equals('CAST(depth AS VARCHAR)'),
};

const LIST: TableList = {
  select(query) {
    const { outcomes, statuses, hosts } = filterOf(query);
    const like = (column: string, patterns: readonly string[]) =>
      patterns.map((pattern) => `CAST(${column} AS VARCHAR) LIKE ${literal(pattern)}`).join(' OR ') || 'true';
    const oneOf = (column: string, texts: readonly string[]) =>
      texts.length > 0 ? `${column} IN (${texts.map(literal)})` : 'true';
    const classes = statuses.map((status) => status.replaceAll('x', '_'));
    return `SELECT ${FIELDS.map(columnOf)} FROM urls WHERE ${where(query, CONDITIONS)}
      AND ${oneOf('outcome', outcomes)} AND ${oneOf('host', hosts)} AND (${like('status', classes)})`;
  },
  sorts: Object.fromEntries(FIELDS.map((field) => [field[0], columnOf(field)])),
  order: 'sort_key',
  keeps(query, { urls }) {
    const { include, exclude } = filterOf(query);
    if (include.length + exclude.length === 0) return undefined;
    const filter = new UrlFilter(include, exclude);
    return ({ url }) => {
      const address = urls.parseStored(url as string);
      return address !== undefined && filter.included(address) && filter.excludedBy(address) === undefined;
    };
  },
  item: (row) => pageJson(pageOfRow(row)),
};

export const pagesCsv = csvOfList(
  'pages',
  FIELDS.map(([name]) => name),
  LIST,
);

export const listPages: Route['answer'] = (served, request) => {
  const needsTables = ['sort', 'contains', 'type', 'depth'].some((name) => request.query.get(name));
  return (needsTables ? answerOf(LIST) : fromShards)(served, request);
};
