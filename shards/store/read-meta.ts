import { newerFormat } from '../../src/base/errors.js';
import type { Store } from '../../src/ports/store.js';
import { META_KEY, STORE_FORMAT } from '../model/keys.js';
import type { Meta } from '../model/meta.js';

/** `undefined` for a store that has had no commit. `where` names the store in an error. */
export async function readMeta(store: Store, where: string): Promise<Meta | undefined> {
  const [row] = await store.getMany([META_KEY]);
  if (row === undefined) return undefined;
  const meta: Meta = JSON.parse(row);
  if (meta.format > STORE_FORMAT) throw newerFormat(`The store in ${where}`, meta.format, STORE_FORMAT);
  return meta;
}
