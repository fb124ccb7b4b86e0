// What `shoal export` was asked for, checked before the crawl is opened.
import { extname } from 'node:path';
import { FORMATS, type Plan, TABLES } from '../../../cluster/answers/export/write.js';
import { fieldsIn } from '../../../src/base/page-row.js';
import { parseTime } from '../../../src/base/units.js';
import type { Field } from '../../../src/content/dom/field.js';
import { choiceOf, oneOf, parsedListOf, refuseFlags } from '../../options/format-flags.js';
import { pageFilterOf } from '../../options/page-filter.js';
import { type Call, type Flags, parsedOf, textOf, usageError } from '../../terminal/command.js';

export async function planOf({ flags, out }: Call): Promise<Plan> {
  const typed = textOf(flags, 'out');
  const path = typed === '-' ? undefined : typed;
  const format = oneOf(flags, 'format', FORMATS) ?? formatOf(path);
  const table = oneOf(flags, 'table', TABLES) ?? 'pages';
  const isTabular = format === 'jsonl' || format === 'csv' || format === 'parquet';
  if (!isTabular && table !== 'pages') refuseFlags(flags, ['table'], '--format jsonl, csv or parquet');
  if (!isTabular || table !== 'pages')
    refuseFlags(flags, ['field', 'text'], 'the pages table, as jsonl, csv or parquet');
  if (table === 'links' || table === 'issues' || format === 'cdxj' || format === 'wacz') {
    refuseFlags(flags, ['select', 'remove'], 'the pages and sections tables, or Markdown');
  }
  if (format !== 'markdown' && table !== 'sections')
    refuseFlags(flags, ['links'], '--format markdown or --table sections');
  if (path === undefined && out.isTerminal && (format === 'parquet' || format === 'wacz')) {
    throw usageError(`${format} is not for a terminal. Add --out crawl.${format}.`);
  }
  if (format !== 'markdown' || path === undefined) refuseFlags(flags, ['prune'], '--format markdown --out FOLDER');
  const withText = flags.text === undefined ? format !== 'csv' : flags.text === true;
  return {
    format,
    table,
    path,
    filter: pageFilterOf(flags),
    choice: await choiceOf(flags),
    fields: await fieldsOf(flags),
    withText,
    links: flags.links !== false,
    prune: flags.prune === true,
    sinceMs: parsedOf(flags, 'since', (text) => parseTime(text, Date.now())),
    canonicalOnly: flags['canonical-only'] === true,
  };
}

function formatOf(path: string | undefined): Plan['format'] {
  const extension = path === undefined ? 'jsonl' : extname(path).slice(1).toLowerCase();
  const format = FORMATS.find((name) => name === extension);
  if (format === undefined) throw usageError(`The name ${path} tells no format. Add --format ${FORMATS.join('|')}.`);
  return format;
}

async function fieldsOf(flags: Flags): Promise<Field[]> {
  if (!('field' in flags)) return [];
  const { parseField } = await import('../../../src/content/dom/field.js');
  const fields = parsedListOf(flags, 'field', parseField);
  // SQL engines tell no capitals apart in a column's name.
  const taken = new Set([...fieldsIn('export').map(([name]) => name), 'text'].map((name) => name.toLowerCase()));
  // Scripts picked fields of these names before they were columns. Such a field takes the column's place.
  for (const name of ['author', 'publishedat', 'modifiedat']) taken.delete(name);
  for (const { name } of fields) {
    if (taken.has(name.toLowerCase()))
      throw usageError(`--field: There is a column "${name}" already. Choose another name.`);
    taken.add(name.toLowerCase());
  }
  return fields;
}
