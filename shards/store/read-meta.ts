import { ShoalError } from '../../src/base/errors.js';
import type { Store } from '../../src/ports/store.js';
import { META_KEY, STORE_FORMAT } from '../model/keys.js';
import type { Meta } from '../model/meta.js';

/** `undefined` for a store that has had no commit. `where` names the store in an error. */
export async function readMeta(store: Store, where: string): Promise<Meta | undefined> {
  const [row] = await store.getMany([META_KEY]);
  if (row === undefined) return undefined;
  const meta: Meta = JSON.parse(row);
  if (meta.format > STORE_FORMAT) {
    const message = `The store in ${where} has format ${meta.format}, and this shoal reads up to ${STORE_FORMAT}. Upgrade shoal, or use another --dir.`;
    throw new ShoalError('NEWER_FORMAT', 'input', message);
  }
  return meta;
}
