// The query behind an export of `pages`, `links` or `issues`. Rank and the audit read the whole crawl, whichever pages
// are chosen.
import type { Client } from '../../client/client.js';
import { reread } from '../../client/reread.js';
import { createFrom } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';
import { ISSUE_ORDER } from '../report/audit.js';
import {
  type Column,
  FIRST_PAGE_COLUMNS,
  LATER_PAGE_COLUMNS,
  type PublicTable,
  TEXT_COLUMN,
  textColumn,
} from '../sql/columns.js';
import { addSources, SOURCES, selectOf } from '../sql/views.js';
import { choose, EVERY_ROW, pagesWhere } from './chosen-pages.js';
import type { Plan } from './plan.js';
import { asOneQuery, inSlices } from './slices.js';

/** To be run one after another. Parquet gets a single one. */
export async function tableQueries(client: Client, tables: Tables, table: PublicTable, plan: Plan): Promise<string[]> {
  const chosen = await choose(client, tables, plan);
  await addSources(tables, { ranks: table === 'pages', issues: table === 'issues' });
  switch (table) {
    case 'pages':
      return pageQueries(client, tables, chosen, plan);
    case 'links':
      return [`${selectOf(table)} JOIN urls u ON u.key = l.source_key WHERE ${chosen} ORDER BY u.sort_key, l.position`];
    case 'issues': {
      const where = chosen === EVERY_ROW ? chosen : `i.url IN (SELECT url FROM urls u WHERE ${chosen})`;
      return [`${selectOf(table)} WHERE ${where} ORDER BY ${ISSUE_ORDER}`];
    }
  }
}

async function pageQueries(client: Client, tables: Tables, chosen: string, plan: Plan): Promise<string[]> {
  const { fields, select, remove, withText } = plan;
  const hasChoice = select.length + remove.length > 0;
  const isTaken = ({ name }: Column): boolean =>
    fields.some((field) => field.name.toLowerCase() === name.toLowerCase());
  const columns = [
    ...FIRST_PAGE_COLUMNS,
    ...fields.map(({ name }, at) => textColumn(name, `p.field${at}`)),
    ...(withText ? [TEXT_COLUMN] : []),
    ...LATER_PAGE_COLUMNS.filter((column) => !isTaken(column)),
  ].map((column) =>
    hasChoice && ['text', 'words'].includes(column.name) ? { ...column, value: `p.${column.name}` } : column,
  );
  let source = SOURCES.pages;
  if (hasChoice || fields.length > 0) {
    const names = ['sort_key', 'text', 'words', ...fields.map((_, at) => `field${at}`)];
    await createFrom(
      tables,
      'picked',
      names.map((name) => `${name} VARCHAR`).join(),
      picked(client, tables, chosen, plan),
    );
    source += ' LEFT JOIN picked p ON p.sort_key = u.sort_key';
  }
  const texts = withText ? (hasChoice ? 'picked' : 'contents') : undefined;
  const slices = await inSlices(tables, { columns, source, where: chosen, texts });
  return plan.format === 'parquet' ? [await asOneQuery(tables, slices)] : slices;
}

async function* picked(client: Client, tables: Tables, chosen: string, { fields, select, remove, withText }: Plan) {
  const pages = pagesWhere(tables, `${chosen} AND u.key IN (SELECT key FROM contents WHERE fault IS NULL)`);
  const job = { select, remove, values: { fields: fields.map(({ typed }) => typed), withText } };
  for await (const [{ sortKey }, { text, words, values }] of reread(client, pages, job))
    yield [sortKey, text, words?.toString(), ...fields.map((_, at) => values[at]?.text)];
}
