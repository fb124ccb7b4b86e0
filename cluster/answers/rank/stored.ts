// Keeps the ranks beside a shard's tables, or beside their copy, until the links change.
import { VERSION } from '../../../src/base/version.js';
import { loadStored, ownCopy, store } from '../../tables/stored.js';
import type { Tables } from '../../tables/tables.js';

const RANKS = 'ranks';

/** `version` is that of the tables. It changes with any fetch, and `graph` only with what rank depends on. */
type Note = Readonly<{ version: string; graph: string }>;

const GRAPH = `
  SELECT concat_ws(' ', $1,
    (SELECT sum(hash(concat_ws(' ', key, sort_key, outcome, type, nofollow, redirect_key))) FROM urls),
    (SELECT sum(hash(hash(source_key) >> 1, target_key, if(is_vote, -1, position))) FROM page_links
      WHERE is_vote OR kind = 'canonical')) AS graph`;

/** Gives the path of the session's own copy. `write` makes the file where none is stored. */
export async function storedRanks(tables: Tables, write: (path: string) => Promise<void>): Promise<string> {
  const { version } = tables;
  const path = ownCopy(tables, RANKS);
  const note = await loadStored<Note>(tables, RANKS);
  if (note?.version === version) return path;
  const [{ graph } = { graph: '' }] = await tables.all<{ graph: string }>(GRAPH, [VERSION]);
  if (note?.graph !== graph) await write(path);
  await store(tables, RANKS, { version, graph });
  return path;
}
