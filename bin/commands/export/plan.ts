// What `shoal export` was asked for, checked before the crawl is opened.
import { extname } from 'node:path';
import { FORMATS, type Plan, TABLES } from '../../../cluster/answers/export/plan.js';
import { FIRST_PAGE_COLUMNS, TEXT_COLUMN } from '../../../cluster/answers/sql/columns.js';
import { parseTime } from '../../../src/base/units.js';
import { parseArchive } from '../../../src/net/s3/location.js';
import { choiceOf, oneOf, refuseFlags } from '../../options/format-flags.js';
import { FILTER_FLAGS, pageFilterOf } from '../../options/page-filter.js';
import { NO_PICKS, picksOf, refuseNames } from '../../options/pick-flags.js';
import { tablesProgress } from '../../print/progress.js';
import { type Call, listOf, parsedOf, textOf, usageError } from '../../terminal/command.js';

export async function planOf({ flags, out, err }: Call): Promise<Plan> {
  const typed = textOf(flags, 'out');
  const isBucket = /^s3:\/\//i.test(typed ?? '');
  const path = isBucket ? parsedOf(flags, 'out', parseArchive) : typed === '-' ? undefined : typed;
  const format = oneOf(flags, 'format', FORMATS) ?? formatOf(path);
  const table = oneOf(flags, 'table', TABLES) ?? 'pages';
  if (isBucket && format !== 'tables') throw usageError('--out s3:// goes only with --format tables.');
  if (format === 'tables') {
    if (path === undefined)
      throw usageError('A data set is several files. Add --out FOLDER, or --out s3://BUCKET/PREFIX.');
    const narrowing = [...FILTER_FLAGS.map(({ name }) => name), 'since', 'canonical-only', 'select', 'remove'];
    refuseFlags(flags, narrowing, 'another format, since a data set is of the whole crawl');
  }
  if (format === 'mirror' && path === undefined) throw usageError('A mirror is many files. Add --out FOLDER.');
  const isTabular = format === 'jsonl' || format === 'csv' || format === 'parquet';
  if (!isTabular && table !== 'pages') refuseFlags(flags, ['table'], '--format jsonl, csv or parquet');
  if (!isTabular) refuseFlags(flags, ['each'], '--format jsonl, csv or parquet');
  if ('each' in flags) refuseFlags(flags, ['table'], 'an export without --each, which makes a table of its own');
  if (!isTabular || table !== 'pages')
    refuseFlags(flags, ['field', 'text'], 'the pages table, as jsonl, csv or parquet');
  if (table === 'links' || table === 'issues' || format === 'cdxj' || format === 'wacz' || format === 'mirror') {
    refuseFlags(flags, ['select', 'remove'], 'the pages and sections tables, or Markdown');
  }
  if (format !== 'markdown' && table !== 'sections')
    refuseFlags(flags, ['links'], '--format markdown or --table sections');
  if (path === undefined && out.isTerminal && (format === 'parquet' || format === 'wacz')) {
    throw usageError(`${format} is not for a terminal. Add --out crawl.${format}.`);
  }
  if (format !== 'markdown' || path === undefined) refuseFlags(flags, ['prune'], '--format markdown --out FOLDER');
  const picks = isTabular && table === 'pages' ? await picksOf(flags, 'table' in flags) : NO_PICKS;
  // A field may take the name of a later column, and so its place, since scripts picked such fields before the column
  // was there.
  if (picks.each === undefined)
    refuseNames(
      picks,
      [...FIRST_PAGE_COLUMNS, TEXT_COLUMN].map(({ name }) => name),
    );
  else refuseFlags(flags, ['text', 'select', 'remove'], 'an export without --each, whose columns are the --fields');
  const withText = flags.text === undefined ? format !== 'csv' : flags.text === true;
  return {
    format,
    table,
    path,
    filter: pageFilterOf(flags),
    choice: await choiceOf(flags),
    select: [...listOf(flags, 'select')],
    remove: [...listOf(flags, 'remove')],
    ...picks,
    withText,
    onProgress: tablesProgress(err),
    links: flags.links !== false,
    prune: flags.prune === true,
    sinceMs: parsedOf(flags, 'since', (text) => parseTime(text, Date.now())),
    canonicalOnly: flags['canonical-only'] === true,
  };
}

function formatOf(path: string | undefined): Plan['format'] {
  const extension = path === undefined ? 'jsonl' : extname(path).slice(1).toLowerCase();
  const format = FORMATS.find((name) => name === extension && name !== 'tables' && name !== 'mirror');
  if (format === undefined) throw usageError(`The name ${path} tells no format. Add --format ${FORMATS.join('|')}.`);
  return format;
}
