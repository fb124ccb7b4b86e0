// A crawl's tables in an in-process DuckDB: the views `urls`, `contents` and `page_links`. shards/tables/schema.ts
// describes their columns.
import { hash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { TablesProgress } from '../../proto/generated/shoal/v1/tables.js';
import { Duck } from '../../shards/tables/duck.js';
import { SCHEMA } from '../../shards/tables/sql.js';
import { temporaryFolder } from '../../src/base/temporary.js';
import { UrlReader } from '../../src/web/url/reader.js';
import type { Client } from '../client/client.js';
import { type Asking, sourceOf } from './sources.js';
import { readUnread } from './unread.js';
import { type Source, viewsOver } from './views.js';

// With Node's own memory and what DuckDB does not count, a question stays under 1 GB.
const MEMORY_MB = 500;
// Each thread needs room of its own within that.
const THREAD_MB = 125;

export type TablesOptions = Readonly<{
  /** Hears how many URLs have been read, of about how many, while the tables are brought up to date. */
  onProgress?(urls: number, total: number): void;
  /** Ends the build, or the running query, with the signal's reason. */
  signal?: AbortSignal;
  /**
   * Less than the default, `text`, costs less. With `facts` the views lack their heavy columns. With `links`, too, and
   * a copy that is damaged or lies on another shard than its record is neither read nor reported.
   */
  needs?: 'text' | 'facts' | 'links';
  /** For a question that does other work beside DuckDB's, and so leaves it less. */
  memoryMb?: number;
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
    /** The parts of each shard that is there. */
    sources: readonly Source[];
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
export async function openTables(client: Client, options: TablesOptions = {}): Promise<Tables> {
  const { onProgress, signal, needs = 'text', memoryMb = MEMORY_MB } = options;
  const { stripParams, ignoreQuery } = await client.catalog.getSettings({});
  const urls = new UrlReader({ stripParams, ignoreQuery });
  const scratch = temporaryFolder('shoal-tables-');
  const threads = Math.min(Math.floor(memoryMb / THREAD_MB), availableParallelism());
  const duck = await Duck.open({ memoryMb, threads, spillFolder: join(scratch.path, 'spill'), signal });
  const close = async (): Promise<void> => {
    duck.close();
    scratch.remove();
  };
  try {
    const fanOut = await client.fanOut();
    const progress = new Map<string, TablesProgress>();
    const asking: Asking = {
      client,
      fanOut,
      rules: { schema: SCHEMA, stripParams, ignoreQuery },
      isLight: needs !== 'text',
      scratchFolder: scratch.path,
      signal,
      onProgress({ id }, latest) {
        const all = [...progress.set(id, latest).values()];
        const [read, total] = [all.reduce((sum, { urls }) => sum + urls, 0), all.reduce((sum, p) => sum + p.total, 0)];
        if (read > 0) onProgress?.(read, Math.max(read, total));
      },
    };
    const sources = await allOf(fanOut.shards.map((shard) => sourceOf(asking, shard)));
    for (const [at, source] of sources.entries()) {
      if (needs === 'links' || !source?.manifest.unread) continue;
      if (await readUnread(asking, duck, source)) sources[at] = await sourceOf(asking, source.shard);
    }
    const found = sources.filter((source) => source !== undefined);
    fanOut.insistOnAny(fanOut.shards);
    await fanOut.insistOnStill();
    await duck.run(viewsOver(found, asking.isLight));
    const digest = found.reduce((sum, { manifest }) => sum + BigInt(manifest.digest), 0n);
    return {
      run: duck.run.bind(duck),
      all: duck.all.bind(duck),
      stream: duck.stream.bind(duck),
      batches: duck.batches.bind(duck),
      api: duck.api,
      instance: duck.instance,
      version: hash('sha1', `${JSON.stringify(asking.rules)} ${digest}`),
      scratchFolder: scratch.path,
      folders: [...new Set([scratch.path, ...found.map(({ folder }) => folder)])],
      sources: found,
      urls,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Waits for all even where one fails, so that none is still at work when the scratch folder goes. */
export async function allOf<Result>(work: readonly Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
