// The index in a shard's folder. Its calls block, so a shard that crawls makes them in a worker.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { IndexBodies, IndexListing, PassEnd, SearchQuery } from '../../proto/generated/shoal/v1/search.js';
import type { TableFile } from '../../proto/generated/shoal/v1/tables.js';
import { messageOf, ShoalError } from '../../src/base/errors.js';
import type { Sqlite } from '../../src/base/sqlite.js';
import { find } from './find.js';
import { openIndex } from './schema.js';
import { Seal } from './seal.js';
import { addTexts, beginPass, endPass, listInPass } from './writer.js';

const CALLS = {
  find: (db: Sqlite, query: SearchQuery) => ({ hits: db.transaction(() => find(db, query), 'DEFERRED') }),
  crawlVersion: (db: Sqlite) => db.one<{ text: string }>('SELECT crawl_version AS text FROM state')?.text ?? '',
  beginPass,
  listInPass: (db: Sqlite, listing: IndexListing) => ({ keys: listInPass(db, listing) }),
  addTexts: async (db: Sqlite, part: TableFile, shardFolder: string) =>
    (await import('./stored-texts.js')).addStoredTexts(db, shardFolder, part),
  async addBodies(db: Sqlite, { bodies }: IndexBodies) {
    const { readContent } = await import('../../src/content/read/content.js');
    const texts = bodies.map(async ({ key, stamp, body, ...source }) => {
      // A Buffer reaches a worker as a plain Uint8Array.
      const { title, text = '' } = await readContent(Buffer.from(body.buffer, body.byteOffset, body.length), source);
      return { key, stamp, title, text };
    });
    addTexts(db, await Promise.all(texts));
    return { done: true };
  },
  endPass: (db: Sqlite, end: PassEnd) => ({ done: endPass(db, end) }),
};

export type CallName = keyof typeof CALLS;
export type Index = { call(name: CallName, request: object): Promise<unknown>; close(): Promise<void> };

/** Empties SQLite's log into the file, unless another process is reading. */
const isAllInFile = (db: Sqlite): boolean => db.one<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy === 0;

export function indexIn(shardFolder: string): Index {
  const path = join(shardFolder, 'search', 'index.sqlite');
  const seal = new Seal(path);
  let db: Sqlite | undefined;

  function shut(): void {
    db?.close();
    db = undefined;
    seal.close();
  }

  return {
    async call(name, request) {
      try {
        if (!db || !existsSync(path)) {
          shut();
          if (seal.isBroken) rmSync(dirname(path), { recursive: true });
          seal.close();
          mkdirSync(dirname(path), { recursive: true });
          db = openIndex(path);
        }
        if (name !== 'find' && name !== 'crawlVersion') seal.lift();
        const reply = await CALLS[name](db, request as never, shardFolder);
        if (name === 'endPass' && (reply as { done: boolean }).done && isAllInFile(db)) seal.set();
        return reply;
      } catch (cause) {
        if (cause instanceof ShoalError) throw cause;
        const message =
          `The search index cannot be used (${messageOf(cause)}). Check that ${dirname(path)} can be written and ` +
          'its disk has room. If so, delete that folder, and the next search builds it again.';
        throw new ShoalError('INDEX_FAILED', 'halted', message, { cause });
      }
    },
    close: async () => shut(),
  };
}
