// What `shoal export` was asked for, checked before the crawl is opened.
import { extname } from 'node:path';
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Field } from '../../../src/content/dom/field.js';
import type { Choice } from '../../../src/content/dom/selector.js';
import { choiceOf, oneOf, parsedListOf, refuseFlags } from '../../options/format-flags.js';
import { pageFilterOf } from '../../options/page-filter.js';
import { type Call, type Flags, textOf, usageError } from '../../terminal/command.js';

export const FORMATS = ['jsonl', 'csv', 'markdown', 'parquet', 'cdxj', 'wacz'] as const;
export const TABLES = ['pages', 'links', 'issues'] as const;

type Format = (typeof FORMATS)[number];

export type Plan = Readonly<{
  format: Format;
  table: (typeof TABLES)[number];
  /** Absent for standard output. */
  path?: string;
  filter: PageFilter;
  choice: Choice;
  fields: readonly Field[];
  withText: boolean;
}>;

export async function planOf({ flags, out }: Call): Promise<Plan> {
  const typed = textOf(flags, 'out');
  if (typed === '') throw usageError('--out needs a path, or - for standard output.');
  const path = typed === '-' ? undefined : typed;
  const format = oneOf(flags, 'format', FORMATS) ?? formatOf(path);
  const table = oneOf(flags, 'table', TABLES) ?? 'pages';
  const isTabular = format === 'jsonl' || format === 'csv' || format === 'parquet';
  if (!isTabular && table !== 'pages') refuseFlags(flags, ['table'], '--format jsonl, csv or parquet');
  if (!isTabular || table !== 'pages')
    refuseFlags(flags, ['field', 'text'], 'the pages table, as jsonl, csv or parquet');
  if (table !== 'pages' || format === 'cdxj' || format === 'wacz') {
    refuseFlags(flags, ['select', 'remove'], 'the pages table or Markdown');
  }
  if (path === undefined && out.isTerminal && (format === 'parquet' || format === 'wacz')) {
    throw usageError(`${format} is not for a terminal. Add --out crawl.${format}.`);
  }
  const withText = flags.text === undefined ? format !== 'csv' : flags.text === true;
  const filter = pageFilterOf(flags);
  return { format, table, path, filter, choice: await choiceOf(flags), fields: await fieldsOf(flags), withText };
}

function formatOf(path: string | undefined): Format {
  const extension = path === undefined ? 'jsonl' : extname(path).slice(1).toLowerCase();
  const format = FORMATS.find((name) => name === extension);
  if (format === undefined) throw usageError(`The name ${path} tells no format. Add --format ${FORMATS.join('|')}.`);
  return format;
}

async function fieldsOf(flags: Flags): Promise<Field[]> {
  if (!('field' in flags)) return [];
  const { parseField } = await import('../../../src/content/dom/field.js');
  const { PAGE_COLUMNS } = await import('../../../cluster/answers/export/page-table.js');
  const fields = parsedListOf(flags, 'field', parseField);
  // SQL engines tell no capitals apart in a column's name.
  const taken = new Set([...Object.keys(PAGE_COLUMNS), 'text'].map((name) => name.toLowerCase()));
  for (const { name } of fields) {
    if (taken.has(name.toLowerCase()))
      throw usageError(`--field: There is a column "${name}" already. Choose another name.`);
    taken.add(name.toLowerCase());
  }
  return fields;
}
