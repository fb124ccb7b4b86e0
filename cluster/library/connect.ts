import { ShoalError } from '../../src/base/errors.js';
import { type CrawlLocation, openClient } from '../client/open.js';
import { givenOf, seedBatchesOf } from './input.js';
import { pageAt, pagesOf, strict } from './pages.js';
import type { Cluster, ConnectOptions, Status } from './types.js';

/** Resolves once the crawl has answered. Without options it finds the crawl as the command line does. */
export async function connect(options?: ConnectOptions): Promise<Cluster> {
  const client = await openClient(locationOf(options, process.env));
  const { catalog } = client;
  try {
    await catalog.getSettings({});
  } catch (error) {
    await client.close();
    throw error;
  }
  return {
    async status() {
      const { state, stopReason, fetched, queued, failed, byOutcome, shards } = await client.status();
      const members = shards.map(({ id, state, fetched }) => ({ id, state, fetched }));
      return { state: state as Status['state'], stopReason, fetched, queued, failed, byOutcome, shards: members };
    },
    async add(seeds, settings = {}) {
      const batches = seedBatchesOf(seeds);
      const given = await givenOf(settings);
      await client.configure(given);
      for (const batch of batches) await catalog.addSeeds(batch);
    },
    pause: async () => void (await catalog.pause({})),
    resume: async () => void (await catalog.resume({})),
    pages: (read = {}) => pagesOf(strict(client), read),
    page: (url) => pageAt(strict(client), url),
    async search(query, { limit } = {}) {
      if (typeof query !== 'string') throw new ShoalError('BAD_QUERY', 'input', 'Give search() the query as a string.');
      const hits = await (await import('../answers/search/search.js')).search(strict(client), query, { limit });
      return hits.map(({ url, title, snippet, score }) => ({ url, title, snippet, score }));
    },
    async sql<Row>(query: string) {
      if (typeof query !== 'string') throw new ShoalError('BAD_QUERY', 'input', 'Give sql() the query as a string.');
      return (await (await import('../answers/sql/query.js')).queryRows(strict(client), query)) as Row[];
    },
    close: () => client.close(),
  };
}

export function locationOf(given: ConnectOptions | undefined, env: NodeJS.ProcessEnv): CrawlLocation {
  const options = given ?? (env.SHOAL_CATALOG ? { catalog: env.SHOAL_CATALOG, token: env.SHOAL_TOKEN ?? '' } : {});
  if (typeof options !== 'object') throw badTarget('Give connect() either { dir } or { catalog, token }.');
  if (!('catalog' in options)) return { dir: options.dir ?? (env.SHOAL_DIR || './shoal-data') };
  const { catalog, ca } = options;
  if (!/^\S+:\d+$/.test(catalog)) throw badTarget(`"${catalog}" is not a catalog's address. Write HOST:PORT.`);
  const token = options.token?.trim();
  if (!token) throw badTarget('A catalog asks for its token. Give the text of DIR/token.');
  return { catalog, token, ca };
}

const badTarget = (message: string): ShoalError => new ShoalError('BAD_TARGET', 'input', message);
