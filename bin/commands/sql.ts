import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { csvOf, plainText } from '../../cluster/answers/export/csv.js';
import { writeWhole } from '../../cluster/answers/export/destination.js';
import { encodeQueries, type TableFormat } from '../../cluster/answers/export/encode.js';
import { COLUMNS, PUBLIC_TABLES } from '../../cluster/answers/sql/columns.js';
import { withQuery } from '../../cluster/answers/sql/query.js';
import { emptySession, type Rows, rowsOf, type Session } from '../../cluster/answers/sql/session.js';
import { literal } from '../../shards/tables/duck.js';
import { clean, counted } from '../../src/text/display.js';
import { oneOf } from '../options/format-flags.js';
import { askCrawl, TARGET_FLAGS } from '../options/target.js';
import { tablesProgress } from '../print/progress.js';
import { type Call, type Command, EXIT, textOf, usageError } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

const FORMATS = ['csv', 'jsonl', 'parquet'] as const;

export const command: Command = {
  args: ['[QUERY]'],
  flags: [
    { name: 'format', value: 'NAME', help: `${FORMATS.join(', ')} (default: by the ending of --out; csv in a pipe)` },
    { name: 'out', value: 'PATH', help: 'A file, or - for standard output (default: -)' },
    ...TARGET_FLAGS,
  ],
  about: "One SELECT, in DuckDB's dialect, over pages, links and issues. Without a query it lists their columns.",
  examples: [
    ['shoal sql', 'List the tables and their columns'],
    ["shoal sql 'SELECT status, count(*) FROM pages GROUP BY 1'", 'Count the URLs by status'],
    ["shoal sql 'FROM pages WHERE words < 100' --out thin.csv", 'Save the thin pages for a spreadsheet'],
  ],
  async run(call) {
    const typed = textOf(call.flags, 'out');
    const path = typed === '-' ? undefined : typed;
    const format = formatOf(call, path);
    async function write(session: Session, query: string): Promise<void> {
      call.err.liveLine('');
      if (format === undefined) return printTable(call, rowsOf(session, query));
      // A byte order mark is for spreadsheets, and would be part of the first name to a script.
      if (path === undefined && format === 'csv') return call.out.writeAll(csvOf(rowsOf(session, query), ''));
      const pieces = encodeQueries(session, [query], format);
      if (path === undefined) return call.out.writeAll(pieces);
      await writeWhole(path, (out) => pipeline(pieces, out, { end: false }));
      call.err.note(`Wrote ${path}.`);
    }

    const onProgress = tablesProgress(call.err);
    const [query] = call.args;
    if (query !== undefined)
      return askCrawl(call, (client) => withQuery(client, query, (session) => write(session, query), { onProgress }));
    const session = await emptySession();
    await write(session, columnsQuery()).finally(session.close);
    return EXIT.done;
  },
};

/** `undefined` is a table on a terminal. */
function formatOf({ flags, json, out }: Call, path: string | undefined): TableFormat | undefined {
  const ending = FORMATS.find(
    (name) =>
      name ===
      extname(path ?? '')
        .slice(1)
        .toLowerCase(),
  );
  const format = oneOf(flags, 'format', FORMATS) ?? ending ?? (json ? 'jsonl' : undefined);
  if (json && format !== 'jsonl') throw usageError(`--json and ${format} are two formats. Keep one.`);
  if (path !== undefined && format === undefined)
    throw usageError(`The name ${path} tells no format. Add --format ${FORMATS.join('|')}.`);
  if (path === undefined && out.isTerminal && format === 'parquet')
    throw usageError('parquet is not for a terminal. Add --out result.parquet.');
  return format ?? (out.isTerminal ? undefined : 'csv');
}

function columnsQuery(): string {
  const rows = PUBLIC_TABLES.flatMap((table) =>
    COLUMNS[table].map(({ name, type }) => `(${[table, name, type].map(literal)})`),
  );
  return `FROM (VALUES ${rows}) AS listed ("table", "column", type)`;
}

async function printTable(call: Call, batches: AsyncGenerator<Rows>): Promise<void> {
  const first: Rows = (await batches.next()).value;
  const columns = first.names.map(
    (name, at): Column<readonly unknown[]> => ({
      title: clean(name),
      value: (row) => plainText(row[at]),
      format: first.rows.some((row) => typeof row[at] === 'number') ? String : undefined,
    }),
  );
  async function* rows(): AsyncIterable<readonly unknown[]> {
    yield* first.rows;
    for await (const batch of batches) yield* batch.rows;
  }
  try {
    call.err.note(`${counted(await printList(call, rows(), columns, String), 'row')}.`);
  } finally {
    await batches.return(undefined);
  }
}
