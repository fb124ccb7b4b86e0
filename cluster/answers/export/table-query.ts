// The query behind an export of `pages`, `links` or `issues`. Rank and the audit read the whole crawl, whichever pages
// are chosen.

import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { literal } from '../../../shards/tables/duck.js';
import type { Client } from '../../client/client.js';
import { hasProse, reread } from '../../client/reread.js';
import { createFrom } from '../../tables/bulk.js';
import type { Tables } from '../../tables/tables.js';
import { ISSUE_ORDER } from '../report/audit.js';
import { type Column, FIRST_PAGE_COLUMNS, LATER_PAGE_COLUMNS, type PublicTable, TEXT_COLUMN } from '../sql/columns.js';
import { addSources, SOURCES, selectOf } from '../sql/views.js';
import { choose, EVERY_ROW, pagesWhere } from './chosen-pages.js';
import { FieldColumn } from './field-column.js';
import { MAY_BE_JSON, type Note, Tally } from './picking.js';
import type { Field, Plan } from './plan.js';
import { asOneQuery, inSlices } from './slices.js';

/** To be run one after another. Parquet gets a single one. */
export async function tableQueries(
  client: Client,
  tables: Tables,
  table: PublicTable,
  plan: Plan,
  note: Note,
): Promise<string[]> {
  const chosen = await choose(client, tables, plan);
  await addSources(tables, { ranks: table === 'pages', issues: table === 'issues' });
  switch (table) {
    case 'pages':
      return pageQueries(client, tables, chosen, plan, note);
    case 'links':
      return [`${selectOf(table)} JOIN urls u ON u.key = l.source_key WHERE ${chosen} ORDER BY u.sort_key, l.position`];
    case 'issues': {
      const where = chosen === EVERY_ROW ? chosen : `i.url IN (SELECT url FROM urls u WHERE ${chosen})`;
      return [`${selectOf(table)} WHERE ${where} ORDER BY ${ISSUE_ORDER}`];
    }
  }
}

async function pageQueries(client: Client, tables: Tables, chosen: string, plan: Plan, note: Note): Promise<string[]> {
  const { fields, select, remove, withText } = plan;
  const hasChoice = select.length + remove.length > 0;
  const isTaken = ({ name }: Column): boolean =>
    fields.some((field) => field.name.toLowerCase() === name.toLowerCase());
  const read = fields.filter(({ header }) => header === undefined);
  const stored = read.map((field) => new FieldColumn(field));
  let source = SOURCES.pages;
  if (hasChoice || read.length > 0) {
    const names = ['sort_key', 'text', 'words', ...read.map((_, at) => `field${at}`)];
    const rows = picked(client, tables, chosen, { ...plan, fields: read }, stored, note);
    await createFrom(tables, 'picked', names.map((name) => `${name} VARCHAR`).join(), rows);
    source += ' LEFT JOIN picked p ON p.sort_key = u.sort_key';
  }
  const own: Column[] = [];
  for (const field of fields) {
    const at = read.indexOf(field);
    own.push(stored[at]?.column(`p.field${at}`, plan.format) ?? (await headerColumn(tables, chosen, field, note)));
  }
  const columns = [
    ...FIRST_PAGE_COLUMNS,
    ...own,
    ...(withText ? [TEXT_COLUMN] : []),
    ...LATER_PAGE_COLUMNS.filter((column) => !isTaken(column)),
  ].map((column) =>
    hasChoice && ['text', 'words'].includes(column.name) ? { ...column, value: `p.${column.name}` } : column,
  );
  const texts = withText ? (hasChoice ? 'picked' : 'contents') : undefined;
  const slices = await inSlices(tables, { columns, source, where: chosen, texts });
  return plan.format === 'parquet' ? [await asOneQuery(tables, slices)] : slices;
}

/** The tables have the headers, also of redirects, errors and files. */
async function headerColumn(tables: Tables, chosen: string, field: Field, note: Note): Promise<Column> {
  const { name, header = '', isList } = field;
  const value = `u.headers[${literal(header)}]`;
  const tally = new Tally({ fields: [field] }, note);
  tally.addRow(await tables.all(`SELECT url FROM urls u WHERE ${chosen} AND ${value} IS NOT NULL LIMIT 1`));
  tally.report();
  if (!isList) return { name, type: 'VARCHAR', value };
  return {
    name,
    type: 'VARCHAR[]',
    value: `if(u.headers IS NULL, NULL, coalesce(string_split(${value}, chr(10)), []))`,
  };
}

async function* picked(
  client: Client,
  tables: Tables,
  chosen: string,
  plan: Plan,
  stored: readonly FieldColumn[],
  note: Note,
) {
  const { fields, select, remove, withText } = plan;
  const readsJson = fields.some((field) => field.readsJson);
  const isJson = readsJson ? `regexp_matches(u.type, ${literal(MAY_BE_JSON.source)})` : 'false';
  const pages = pagesWhere(
    tables,
    `${chosen} AND (${isJson} OR u.key IN (SELECT key FROM contents WHERE fault IS NULL))`,
  );
  const takes = (page: Page): boolean => hasProse(page) || (readsJson && MAY_BE_JSON.test(page.type ?? ''));
  const job = { select, remove, values: { fields: fields.map(({ typed }) => typed), withText } };
  const tally = new Tally(plan, note);
  for await (const [page, reading] of reread(client, pages, job, takes)) {
    const values = reading.values.map(({ text, json }): unknown => text ?? JSON.parse(json ?? 'null'));
    tally.addPage(page, reading);
    tally.addRow(values);
    yield [
      page.sortKey,
      reading.text,
      reading.words?.toString(),
      ...stored.map((field, at) => field.cellOf(values[at])),
    ];
  }
  tally.report();
}
