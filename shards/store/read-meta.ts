import { newerFormat } from '../../src/base/errors.js';
import type { Store } from '../../src/ports/store.js';
import { DROPPING_FORMAT, META_KEY } from '../model/keys.js';
import type { Meta } from '../model/meta.js';

/** `undefined` for a store that has had no commit. `where` names the store in an error. */
export async function readMeta(store: Store, where: string): Promise<Meta | undefined> {
  const [row] = await store.getMany([META_KEY]);
  if (row === undefined) return undefined;
  const meta: Meta = JSON.parse(row);
  if (meta.format > DROPPING_FORMAT) throw newerFormat(`The store in ${where}`, meta.format, DROPPING_FORMAT);
  return meta;
}
