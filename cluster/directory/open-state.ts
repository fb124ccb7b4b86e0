import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SUFFIX_LIST_VERSION } from '../../src/web/url/site.js';
import { DurableState } from '../catalog/durable-state.js';
import { lostForGood, newState } from '../catalog/state.js';
import type { Directory } from './directory.js';
import { CATALOG, SEED_LOG } from './layout.js';

/** The catalog's state for a directory's crawl, which is blank where none has been saved. */
export async function openState(directory: Directory, store = directory.catalogStore()): Promise<DurableState> {
  // Looked at first: seeds and responses are stored only after the state has been.
  const hasBegun = [SEED_LOG, ...directory.shardIds().map((id) => join('shards', id, 'warc'))].some((name) => {
    const folder = join(directory.path, name);
    return existsSync(folder) && readdirSync(folder).length > 0;
  });
  const blank = newState(directory.crawlId, SUFFIX_LIST_VERSION, Date.now());
  const durable = await DurableState.open(store, blank);
  if (hasBegun && durable.state === blank)
    throw lostForGood(`${join(directory.path, CATALOG)}, which holds the crawl's settings,`, 'is missing');
  return durable;
}
