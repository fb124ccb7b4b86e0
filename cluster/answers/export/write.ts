// An export in any format that is one stream of bytes. A format's code is loaded only when it is asked for.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import { responsesOf } from '../../../src/net/render/copies.js';
import type { Client } from '../../client/client.js';
import { type TablesOptions, withTables } from '../../tables/tables.js';
import { withChosenPages } from './chosen-pages.js';
import { encodeQueries, type TableFormat } from './encode.js';
import { encodeMatches } from './matches.js';
import { exportedParquetOf } from './parquet.js';
import type { Plan } from './plan.js';
import { encodeSections } from './sections.js';
import { tableQueries } from './table-query.js';

/** Leaves `out` open. */
export function writeExport(client: Client, plan: Plan, out: Writable, note: (message: string) => void): Promise<void> {
  const { format, table } = plan;
  if (format === 'cdxj' || format === 'wacz') {
    return withChosenPages(client, plan, async (pages) => {
      const write = format === 'cdxj' ? (await import('./cdxj.js')).writeCdxj : (await import('./wacz.js')).writeWacz;
      await write(client, withoutDoms(pages), out, plan);
    });
  }
  const send = (pieces: AsyncIterable<string | Buffer>): Promise<void> => pipeline(pieces, out, { end: false });
  if (plan.each !== undefined)
    return withChosenPages(client, plan, (pages) => send(encodeMatches(client, pages, plan, note)));
  if (table === 'sections')
    return withChosenPages(client, plan, (pages) => send(encodeSections(client, pages, plan, note)));
  return withTables(
    client,
    async (tables) => {
      const queries = await tableQueries(client, tables, table, plan, note);
      if (format === 'parquet') return send(exportedParquetOf(tables, queries[0] as string));
      return send(encodeQueries(tables, queries, format as TableFormat));
    },
    { ...plan, needs: needsOf(plan) },
  );
}

/** The less of the tables, the less a shard elsewhere has to send. */
function needsOf({ table, withText }: Plan): TablesOptions['needs'] {
  if (table === 'links') return 'links';
  return table === 'pages' && withText ? 'text' : 'facts';
}

/** An archive replays what servers sent, so its pages' histories have no rendered DOMs. */
async function* withoutDoms(pages: AsyncIterable<Page>): AsyncIterable<Page> {
  for await (const page of pages) yield { ...page, history: responsesOf(page) };
}
