import { hostKey, linksKey, META_KEY, recordKey, STORE_FORMAT } from '../../../shards/model/keys.js';
import { newMeta } from '../../../shards/model/meta.js';
import type { Result, StoredLinks, UrlRecord } from '../../../shards/model/record.js';
import { shardReader } from '../../../shards/reader/shard-reader.js';
import { WarcWriter } from '../../../src/warc/writer.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import { entry, OPTIONS } from '../../src/warc/samples.js';
import { MemoryFiles } from '../../support/memory-files.js';
import { MemoryStore } from '../../support/memory-store.js';

export const RULES = { stripParams: ['session'], ignoreQuery: false };
export const EVERY = { outcomes: [], statuses: [], hosts: [], include: [], exclude: [] };

type Answer = { body?: Buffer | string; headers?: string[]; result?: Partial<Result>; links?: StoredLinks };

/** The rows and files that a shard would leave, with a reader on them. */
export async function sampleShard(disk: string) {
  const store = new MemoryStore();
  const files = new MemoryFiles();
  const warc = new WarcWriter(files, { ...OPTIONS, prefix: disk });

  async function queue(url: string, rest: Partial<UrlRecord> = {}, links?: StoredLinks) {
    const address = new UrlReader(RULES).parse(url)!;
    const record: UrlRecord = { url, claims: [{ role: 'PAGE', seed: url, depth: 1 }], arrival: 0, ...rest };
    await store.commit([
      [hostKey(address), '{"lanes":{}}'],
      [recordKey(address), JSON.stringify(record)],
      [linksKey(recordKey(address)), JSON.stringify(links)],
    ]);
  }

  async function fetch(url: string, { body = url, headers = [], result, links }: Answer = {}) {
    const capture = { ...warc.append({ ...entry(body, { headers }), url }), atMs: 5, status: 200 };
    const { mark, write } = warc.seal();
    await write();
    await store.commit([[META_KEY, JSON.stringify({ ...newMeta(STORE_FORMAT, disk), warc: mark })]]);
    const plain = { outcome: 'FETCHED', status: 200, stamp: [1, 1], atMs: 5, attempts: 1 } as const;
    await queue(url, { result: { ...plain, ...result }, captures: [capture] }, links);
    return capture;
  }

  return { store, files, warc, queue, fetch, reader: shardReader(store, files) };
}
