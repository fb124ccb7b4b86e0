// A user's query is first planned over empty tables. That finds its mistakes before a crawl's tables are built, and
// tells what it reads.
//
// Invariant: a query that passes is one SELECT, which names no file and no function that could reach one.
import { literal } from '../../../shards/tables/duck.js';
import { messageOf, ShoalError } from '../../../src/base/errors.js';
import { COLUMNS, PUBLIC_TABLES, quoted } from './columns.js';
import { parseJson, type Session } from './session.js';
import type { Needs } from './views.js';

type Json = Readonly<Record<string, unknown>>;
type Parsed = Readonly<{ error: boolean; error_type?: string; error_message?: string; statements: Json[] }>;

const READING_NODES = ['SELECT_NODE', 'SET_OPERATION_NODE', 'RECURSIVE_CTE_NODE', 'CTE_NODE'];
// Others read files, write logs, or run SQL that was never looked at.
const TABLE_FUNCTIONS = ['unnest', 'range', 'generate_series', 'json_each', 'json_tree'];
const ONLY_READS = `Only a query that reads is taken. Write one SELECT over ${PUBLIC_TABLES.join(', ')}.`;

const badQuery = (message: string): ShoalError => new ShoalError('BAD_QUERY', 'input', message);

/** DuckDB's message has the cause and mostly the remedy, and then the query's line with a mark. */
export function explained(error: unknown): unknown {
  const [, kind, text] = /^([A-Z][\w ]*?) Error: (.*)/s.exec(messageOf(error)) ?? [];
  if (kind === undefined || error instanceof ShoalError) return error;
  if (kind === 'Permission') return badQuery(`A query cannot read files. Choose from ${PUBLIC_TABLES.join(', ')}.`);
  if (kind === 'Out of Memory') {
    const message = 'The query needs more memory than it may have. Select fewer columns, or export the tables.';
    return new ShoalError('QUERY_TOO_LARGE', 'halted', message, { cause: error });
  }
  if (['IO', 'INTERNAL', 'FATAL'].includes(kind)) return new ShoalError('QUERY_FAILED', 'halted', `${text}`);
  const said = `${text}`.replace(/\nDid you mean "(?:\w+\.)*(?:pg|duckdb|sqlite|pragma)_.*/, '');
  const hint = /syntax error at or near "(from|to)"/i.test(said)
    ? 'The columns "from" and "to" need their double quotes.'
    : '`shoal sql` without a query lists the tables and their columns.';
  return badQuery(`The query cannot be run: ${said.trimEnd()}\n${hint}`);
}

/** From here on, no statement reaches a file outside `folders`, the network or an extension, or changes a setting. */
export function lock(session: Session, folders: readonly string[]): Promise<void> {
  return session.run(`SET GLOBAL TimeZone = 'UTC';
    SET allowed_directories = [${folders.map(literal)}];
    SET enable_external_access = false;
    SET lock_configuration = true`);
}

/** `undefined` where the query reads no table's rows, so that `empty` can answer it. */
export async function rehearse(empty: Session, query: string): Promise<(Needs & { text: boolean }) | undefined> {
  for (const table of PUBLIC_TABLES)
    await empty.run(`CREATE TABLE ${table} (${COLUMNS[table].map(({ name, type }) => `${quoted(name)} ${type}`)})`);
  // The others would see that the tables are empty, and plan no scan of them.
  const off = await empty.all<{ name: string }>("FROM duckdb_optimizers() WHERE name != 'unused_columns'");
  await empty.run(`SET GLOBAL disabled_optimizers = '${off.map(({ name }) => name)}'`);
  // A result in Parquet passes through that folder.
  await lock(empty, [empty.scratchFolder]);
  await checkOnlyReads(empty, query);

  await prepare(empty, query);
  const plans = await empty.all<{ explain_value: string }>(`EXPLAIN (FORMAT json) ${query}`);
  const scans = [...objectsIn(plans.map((plan) => JSON.parse(plan.explain_value)))].filter(({ Table }) => Table);
  if (scans.length === 0) return undefined;
  const scansOf = (table: string): Json[] => scans.filter(({ Table }) => String(Table).endsWith(`.${table}`));
  const columns = scansOf('pages').flatMap(({ Projections }) => Projections);
  return {
    ranks: columns.includes('rank') || columns.includes('inlinks'),
    issues: scansOf('issues').length > 0,
    text: columns.includes('text'),
  };
}

async function checkOnlyReads(empty: Session, query: string): Promise<void> {
  if (query.includes('\0')) throw badQuery('The query holds a NUL character. Write it as chr(0).');
  const [row] = await empty.all<{ tree: string }>('SELECT json_serialize_sql($1::VARCHAR) AS tree', [query]);
  const parsed = parseJson(String(row?.tree)) as Parsed;
  // Text that does not parse cannot run, and this way its refusal shows the place.
  if (parsed.error_type === 'parser') await prepare(empty, query);
  if (parsed.error && /\bpivot\b/i.test(query)) throw badQuery(`${ONLY_READS} A PIVOT must list its values with IN.`);
  if (parsed.error || parsed.statements.length !== 1) throw badQuery(ONLY_READS);
  for (const { type, function: called } of objectsIn(parsed.statements)) {
    if (typeof type !== 'string') continue;
    if (type.endsWith('_NODE') && !READING_NODES.includes(type)) throw badQuery(ONLY_READS);
    const name = String((called as Json | undefined)?.function_name).toLowerCase();
    if (type === 'TABLE_FUNCTION' && !TABLE_FUNCTIONS.includes(name))
      throw badQuery(`A query cannot call ${name}(). It reads ${[...PUBLIC_TABLES, ...TABLE_FUNCTIONS].join(', ')}.`);
  }
}

async function prepare({ instance }: Session, query: string): Promise<void> {
  const connection = await instance.connect();
  try {
    const statement = await connection.prepare(query);
    const { parameterCount } = statement;
    statement.destroySync();
    if (parameterCount > 0) throw badQuery('The query has a parameter, such as $1 or ?. Write the value in its place.');
  } finally {
    connection.closeSync();
  }
}

function* objectsIn(value: unknown): Iterable<Json> {
  if (typeof value !== 'object' || value === null) return;
  yield value as Json;
  for (const inner of Object.values(value)) yield* objectsIn(inner);
}
