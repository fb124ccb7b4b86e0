// Keeps what was worked out from the tables beside them, or beside their copy, as NAME.parquet and a note, NAME.json.
import { createReadStream, createWriteStream } from 'node:fs';
import { copyFile, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { TableFile } from '../../proto/generated/shoal/v1/tables.js';
import { adopt, isIntact, newFileName } from '../../shards/tables/manifest.js';
import { removeAtExit } from '../../src/base/temporary.js';
import type { Tables } from './tables.js';

/** Where a question has its own copy, which no other process replaces. */
export const ownCopy = ({ scratchFolder }: Tables, name: string): string => join(scratchFolder, `${name}.parquet`);

const folderOf = ({ sources, scratchFolder }: Tables): string => sources[0]?.folder ?? scratchFolder;

/**
 * Makes the own copy, and gives its note. The sum is taken of the copy, which notices damage, and also another process
 * that is replacing the two files.
 */
export async function loadStored<Note>(tables: Tables, name: string): Promise<Note | undefined> {
  if (tables.sources.length === 0) return undefined;
  const stem = join(folderOf(tables), name);
  try {
    const note: Note & { file: TableFile } = JSON.parse(await readFile(`${stem}.json`, 'utf8'));
    await pipeline(createReadStream(`${stem}.parquet`), createWriteStream(ownCopy(tables, name)));
    return (await isIntact(tables.scratchFolder, { ...note.file, name: `${name}.parquet` })) ? note : undefined;
  } catch {
    return undefined;
  }
}

/** Stores the own copy. */
export async function store(tables: Tables, name: string, note: object): Promise<void> {
  const file = await adopt(ownCopy(tables, name), tables.scratchFolder, `${name}.parquet`);
  const folder = folderOf(tables);
  // Under such a name, what a kill leaves is tidied away with the tables' unused files.
  const draft = join(folder, newFileName(name));
  const removeDraft = removeAtExit(draft);
  try {
    await copyFile(ownCopy(tables, name), draft);
    await rename(draft, join(folder, file.name));
    await writeFile(join(folder, `${name}.json`), JSON.stringify({ ...note, file }));
  } catch {
    // Where it cannot be kept, as in a read-only folder, the next question works it out again.
  } finally {
    removeDraft();
  }
}
