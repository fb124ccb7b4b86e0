// A crawl's tables in an in-process DuckDB: the views `urls`, `contents` and `page_links`. shards/tables/schema.ts
// describes their columns.
import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Duck, literal } from '../../shards/tables/duck.js';
import { TABLE_NAMES, TABLES, type TableName } from '../../shards/tables/schema.js';
import { fromLines } from '../../shards/tables/sql.js';
import { temporaryFolder } from '../../src/base/temporary.js';
import { PROSE_TYPES } from '../../src/content/read/types.js';
import { UrlReader } from '../../src/web/url/reader.js';
import type { Client } from '../client/client.js';
import { documentsOf, EVERY_PAGE } from '../client/documents.js';

// With Node's own memory and what DuckDB does not count, a question stays under 1 GB.
const MEMORY_MB = 500;
// Each thread needs room of its own within that.
const MAX_THREADS = 4;

export type TablesOptions = Readonly<{
  /** Hears how many URLs have been read, of about how many, while the tables are brought up to date. */
  onProgress?(urls: number, total: number): void;
  /** Ends the build, or the running query, with the signal's reason. */
  signal?: AbortSignal;
}>;

/** `run`, `all`, `stream` and `batches` are those of `Duck`. Rows come in no order without ORDER BY. */
export type Tables = Pick<Duck, 'run' | 'all' | 'stream' | 'batches' | 'api' | 'instance'> &
  Readonly<{
    /** Changes when any row does. */
    version: string;
    /** For the question's own files. It is removed on closing. */
    scratchFolder: string;
    /** Every folder that the views and DuckDB itself read. */
    folders: readonly string[];
    /** Keys URLs under the crawl's settings. */
    urls: UrlReader;
    close(): Promise<void>;
  }>;

export async function withTables<Result>(
  client: Client,
  work: (tables: Tables) => Promise<Result>,
  options: TablesOptions = {},
): Promise<Result> {
  const tables = await openTables(client, options);
  try {
    return await work(tables);
  } finally {
    await tables.close();
  }
}

/** For a generator, which closes them in its own `finally`. */
export async function openTables(client: Client, { onProgress, signal }: TablesOptions = {}): Promise<Tables> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  const scratch = temporaryFolder('shoal-tables-');
  const threads = Math.min(MAX_THREADS, availableParallelism());
  const duck = await Duck.open({ memoryMb: MEMORY_MB, threads, spillFolder: join(scratch.path, 'spill'), signal });
  const close = async (): Promise<void> => {
    duck.close();
    scratch.remove();
  };
  try {
    const { urlLine, contentLine, linkLines } = await import('../../shards/tables/rows.js');
    const hash = createHash('sha1');
    const add = (table: TableName, lines: string): void => {
      hash.update(lines);
      appendFileSync(join(scratch.path, table), lines);
    };
    for (const table of TABLE_NAMES) add(table, '');
    let id = 0;
    const documents = documentsOf(client, EVERY_PAGE, { links: true, bodies: PROSE_TYPES });
    for await (const { page, base, links, body, headers } of documents) {
      signal?.throwIfAborted();
      add('urls', urlLine(++id, urls, page, headers));
      const rows = links.map(({ href, kind, text, rel, hreflang }) => [href, kind, text, rel, hreflang]);
      add('page_links', linkLines(id, urls, page, { base, links: rows as never }));
      if (page.outcome === 'FETCHED' && PROSE_TYPES.includes(page.type ?? '')) {
        const { reason, reasonCode } = page;
        const kind = reasonCode === 'warc-damaged' ? 'damaged' : 'lost';
        add('contents', await contentLine(id, urls, page, body ?? { kind, reason, reasonCode }));
      }
      onProgress?.(id, id);
    }
    for (const table of TABLE_NAMES) {
      const part = literal(join(scratch.path, `${table}.parquet`));
      await duck.run(`COPY (${fromLines(table, [join(scratch.path, table)])} ORDER BY ${TABLES[table].order}) TO ${part};
        CREATE VIEW ${table} AS SELECT * EXCLUDE (id) FROM read_parquet(${part})`);
    }
    return {
      run: duck.run.bind(duck),
      all: duck.all.bind(duck),
      stream: duck.stream.bind(duck),
      batches: duck.batches.bind(duck),
      api: duck.api,
      instance: duck.instance,
      version: hash.digest('hex'),
      scratchFolder: scratch.path,
      folders: [scratch.path],
      urls,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
