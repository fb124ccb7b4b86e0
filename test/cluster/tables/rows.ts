import type { Client } from '../../../cluster/client/client.js';
import { openClient } from '../../../cluster/client/open.js';
import { type TablesOptions, withTables } from '../../../cluster/tables/tables.js';

/** Every row of every table, in one order. */
export const rowsIn = (client: Client, options?: TablesOptions) =>
  withTables(
    client,
    async (tables) => ({
      urls: await tables.all('FROM urls ORDER BY key'),
      contents: await tables.all('FROM contents ORDER BY key'),
      links: await tables.all('FROM page_links ORDER BY source_key, position'),
    }),
    options,
  );

export async function rowsOf(dir: string, options?: TablesOptions) {
  const client = await openClient({ dir });
  return rowsIn(client, options).finally(() => client.close());
}
