import { connect } from './connect.js';
import type { ConnectOptions, SqlRow } from './types.js';

/** The rows of one SELECT over `pages`, `links` and `issues`. `crawl` is a directory, or what `connect` takes. */
export async function sql<Row = SqlRow>(query: string, crawl?: string | ConnectOptions): Promise<Row[]> {
  const cluster = await connect(typeof crawl === 'string' ? { dir: crawl } : crawl);
  try {
    return await cluster.sql<Row>(query);
  } finally {
    await cluster.close();
  }
}
