// A user's query over the public tables.
import type { Client } from '../../client/client.js';
import { openTables, type TablesOptions } from '../../tables/tables.js';
import { COLUMNS, TEXT_COLUMN } from './columns.js';
import { explained, lock, rehearse } from './rehearsal.js';
import { emptySession, objectsOf, rowsOf, type Session } from './session.js';
import { addSources, selectOf } from './views.js';

/** `use` gets a locked session, in which `query` is safe to run. */
export async function withQuery<Result>(
  client: Client,
  query: string,
  use: (session: Session) => Promise<Result>,
  options: TablesOptions = {},
): Promise<Result> {
  const session = await sessionFor(client, query, options);
  try {
    return await use(session);
  } catch (error) {
    throw explained(error);
  } finally {
    await session.close();
  }
}

export function queryRows(client: Client, query: string): Promise<Record<string, unknown>[]> {
  return withQuery(client, query, async (session) => {
    const rows: Record<string, unknown>[] = [];
    for await (const batch of rowsOf(session, query)) rows.push(...objectsOf(batch));
    return rows;
  });
}

async function sessionFor(client: Client, query: string, options: TablesOptions): Promise<Session> {
  const empty = await emptySession();
  const needs = await rehearse(empty, query).catch(async (error) => {
    await empty.close();
    throw explained(error);
  });
  if (needs === undefined) return empty;
  await empty.close();
  // A shard elsewhere sends its pages' texts only if they are read.
  const tables = await openTables(client, { ...options, needs: needs.text ? 'text' : 'facts' });
  const pages = COLUMNS.pages.map((column) =>
    column === TEXT_COLUMN && !needs.text ? { ...column, value: 'NULL' } : column,
  );
  try {
    await addSources(tables, needs);
    await tables.run(`CREATE VIEW pages AS ${selectOf('pages', pages)}; CREATE VIEW links AS ${selectOf('links')}`);
    await lock(tables, tables.folders);
    return tables;
  } catch (error) {
    await tables.close();
    throw error;
  }
}
