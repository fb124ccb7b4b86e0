// A shard's Search service. Nothing is loaded or opened until the first call.
import type { Search } from '../../proto/generated/shoal/v1/search.js';
import { ShoalError } from '../../src/base/errors.js';
import { EXTRACTOR_VERSION } from '../../src/content/read/version.js';
import type { Store } from '../../src/ports/store.js';
import { readMeta } from '../store/read-meta.js';
import type { CallName, Index } from './index-file.js';

export type OpenSearch = Readonly<{ service: Search; close(): Promise<void> }>;

export function openSearch(folder: string, store: Store, where: 'worker' | 'here'): OpenSearch {
  let index: Promise<Index> | undefined;
  let isClosed = false;
  const underWay = new Set<Promise<unknown>>();

  async function open(): Promise<Index> {
    if (where === 'here') return (await import('./index-file.js')).indexIn(folder);
    return (await import('./worker.js')).indexInWorker(folder);
  }

  async function call<Result>(name: CallName, request: object): Promise<Result> {
    if (isClosed) throw new ShoalError('STORE_CLOSED', 'halted', 'The shard is stopping. Search again.');
    index ??= open();
    const reply = index.then((opened) => opened.call(name, request));
    underWay.add(reply);
    return reply.finally(() => underWay.delete(reply)) as Promise<Result>;
  }

  return {
    service: {
      find: (query) => call('find', query),
      async getIndexState() {
        const meta = await readMeta(store, folder);
        // The same store gives other text under another extractor.
        const storeVersion = JSON.stringify([meta?.disk, meta?.sequence, meta?.warc, meta?.tally, EXTRACTOR_VERSION]);
        return { storeVersion, crawlVersion: await call('crawlVersion', {}) };
      },
      beginPass: (query) => call('beginPass', query),
      listInPass: (listing) => call('listInPass', listing),
      addTexts: (part) => call('addTexts', part),
      addBodies: (bodies) => call('addBodies', bodies),
      endPass: (end) => call('endPass', end),
    },
    async close() {
      isClosed = true;
      // Ending a thread in the middle of a native call can take the process with it.
      await Promise.allSettled(underWay);
      await (await index)?.close();
    },
  };
}
