import { SUFFIX_LIST_VERSION } from '../../src/url/site.js';
import { Register } from '../catalog/register.js';
import { newState } from '../catalog/state.js';
import type { Directory } from './directory.js';

/** The catalog's state for a directory's crawl, which is blank where none has been saved. */
export function openRegister(directory: Directory, store = directory.catalogStore()): Promise<Register> {
  return Register.open(store, newState(directory.crawlId, SUFFIX_LIST_VERSION, Date.now()));
}
