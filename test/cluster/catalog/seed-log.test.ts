import test from 'ava';
import { DurableState } from '../../../cluster/catalog/durable-state.js';
import { batchAt, logSeeds } from '../../../cluster/catalog/seed-log.js';
import { newState } from '../../../cluster/catalog/state.js';
import { FileCatalogStore } from '../../../cluster/directory/file-catalog-store.js';
import { scratchDir } from '../../support/scratch.js';

const batchOf = (name: string) => ({ urls: [`http://${name}.test/`], allowPrivate: false });

for (const { title, left, logged } of [
  { title: 'are not doubled when they come again', left: { 0: 'a', 2: 'c' }, logged: 'abc' },
  { title: 'are kept beside others', left: { 1: 'x' }, logged: 'axcb' },
]) {
  test(`batches that a crash left uncounted ${title}`, async (t) => {
    const store = new FileCatalogStore(scratchDir(t));
    for (const [index, name] of Object.entries(left)) await store.putSeeds(Number(index), batchOf(name));
    const durable = await DurableState.open(store, newState('crawl', 'list', 0));
    await logSeeds(durable, ...[...'abc'].map(batchOf));
    t.like(durable.state.seeds, { batches: logged.length, count: logged.length });
    t.deepEqual(await Promise.all([...logged].map((_, index) => batchAt(durable, index))), [...logged].map(batchOf));
  });
}
