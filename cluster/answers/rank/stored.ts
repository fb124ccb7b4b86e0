// Keeps the ranks beside a shard's tables, or beside their copy, until the links change.
import { createReadStream, createWriteStream } from 'node:fs';
import { copyFile, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { TableFile } from '../../../proto/generated/shoal/v1/tables.js';
import { adopt, isIntact, newFileName } from '../../../shards/tables/manifest.js';
import { removeAtExit } from '../../../src/base/temporary.js';
import { VERSION } from '../../../src/base/version.js';
import type { Tables } from '../../tables/tables.js';

const RANKS = 'ranks.parquet';
const NOTE = 'ranks.json';

/** `version` is that of the tables. It changes with any fetch, and `graph` only with what rank depends on. */
type Note = Readonly<{ version: string; graph: string; file: TableFile }>;

const GRAPH = `
  SELECT concat_ws(' ', $1,
    (SELECT sum(hash(concat_ws(' ', key, sort_key, outcome, type, nofollow, redirect_key))) FROM urls),
    (SELECT sum(hash(hash(source_key) >> 1, target_key, if(is_vote, -1, position))) FROM page_links
      WHERE is_vote OR kind = 'canonical')) AS graph`;

/** Gives the path of the session's own copy. `write` makes the file where none is stored. */
export async function storedRanks(tables: Tables, write: (path: string) => Promise<void>): Promise<string> {
  const { version, scratchFolder } = tables;
  const folder = tables.sources[0]?.folder ?? scratchFolder;
  const path = join(scratchFolder, RANKS);
  const note = await load(folder, scratchFolder).catch(() => undefined);
  if (note?.version === version) return path;
  const [{ graph } = { graph: '' }] = await tables.all<{ graph: string }>(GRAPH, [VERSION]);
  if (note?.graph !== graph) await write(path);
  const file = await adopt(path, scratchFolder, RANKS);
  // Where they cannot be kept, as in a read-only folder, the next question works them out again.
  await save(folder, path, { version, graph, file }).catch(() => {});
  return path;
}

/** The sum is taken of the copy, which notices damage, and also another process that is replacing the two files. */
async function load(folder: string, scratchFolder: string): Promise<Note | undefined> {
  const note: Note = JSON.parse(await readFile(join(folder, NOTE), 'utf8'));
  await pipeline(createReadStream(join(folder, RANKS)), createWriteStream(join(scratchFolder, RANKS)));
  return (await isIntact(scratchFolder, { ...note.file, name: RANKS })) ? note : undefined;
}

async function save(folder: string, path: string, note: Note): Promise<void> {
  // Under such a name, what a kill leaves is tidied away with the tables' unused files.
  const draft = join(folder, newFileName('ranks'));
  const removeDraft = removeAtExit(draft);
  try {
    await copyFile(path, draft);
    await rename(draft, join(folder, RANKS));
    await writeFile(join(folder, NOTE), JSON.stringify(note));
  } finally {
    removeDraft();
  }
}
