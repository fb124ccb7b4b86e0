// Gives an index the texts that it lacks, from its own shard's tables. No page is parsed for it.
import { join } from 'node:path';
import type { AddedTexts } from '../../proto/generated/shoal/v1/search.js';
import type { TableFile } from '../../proto/generated/shoal/v1/tables.js';
import { ShoalError } from '../../src/base/errors.js';
import type { Sqlite } from '../../src/base/sqlite.js';
import { Duck } from '../tables/duck.js';
import { isFileName, tablesFolderIn } from '../tables/manifest.js';
import { fromParquet } from '../tables/sql.js';
import { addTexts, lackingTexts, MAX_TEXT_LENGTH, type PageText } from './writer.js';

// A part has at most a quarter of this in text, so nothing spills.
const MEMORY_MB = 512;

/** A row counts only if its stamp is the listed one, so those that later parts have replaced do no harm. */
export async function addStoredTexts(db: Sqlite, shardFolder: string, { name }: TableFile): Promise<AddedTexts> {
  if (!isFileName(name))
    throw new ShoalError('BAD_REQUEST', 'input', `"${name}" is no file of the tables. Take a name from the manifest.`);
  const part = fromParquet([join(tablesFolderIn(shardFolder), name)]);
  const duck = await Duck.open({ memoryMb: MEMORY_MB, threads: 1, spillFolder: '' });
  try {
    const wanted: string[] = [];
    for await (const rows of duck.batches<PageText>(`SELECT key, stamp FROM ${part} WHERE is_read`)) {
      wanted.push(...lackingTexts(db, rows));
    }
    if (wanted.length === 0) return { pages: 0 };
    const sql = `SELECT key, stamp, title, left(text, ${MAX_TEXT_LENGTH}) AS text FROM ${part}
      WHERE is_read AND key IN (SELECT unnest($1))`;
    for await (const texts of duck.batches<PageText>(sql, [wanted])) addTexts(db, texts);
    return { pages: new Set(wanted).size };
  } finally {
    duck.close();
  }
}
