import { PassThrough, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { writeInFolder, writeWhole } from '../../../cluster/answers/export/destination.js';
import { batchedLines, type Row, type Table } from '../../../cluster/answers/export/table.js';
import type { Client } from '../../../cluster/client/client.js';
import { responsesOf } from '../../../src/net/render/copies.js';
import { cleanLines, jsonLine } from '../../../src/text/display.js';
import { CHOICE_FLAGS } from '../../options/format-flags.js';
import { FILTER_FLAGS } from '../../options/page-filter.js';
import { TARGET_FLAGS, withClient } from '../../options/target.js';
import type { Call, Command } from '../../terminal/command.js';
import { FORMATS, type Plan, planOf, TABLES } from './plan.js';

type Pieces = AsyncIterable<string | Buffer>;

export const command: Command = {
  args: [],
  flags: [
    { name: 'format', value: 'NAME', help: `${FORMATS.join(', ')} (default: by the ending of --out)` },
    { name: 'out', value: 'PATH', help: 'A file, a folder for markdown, or - for standard output (default: -)' },
    { name: 'table', value: 'NAME', help: `${TABLES.join(', ')} (default: pages)` },
    {
      name: 'field',
      value: 'NAME=CSS',
      repeatable: true,
      help: 'Add a column: the text of the first match, or its @attribute',
    },
    { name: 'text', help: "Add a column with each page's main text (default: on, but for csv)" },
    ...CHOICE_FLAGS,
    ...FILTER_FLAGS,
    ...TARGET_FLAGS,
  ],
  about: 'Reads the stored copies, and fetches nothing. Without --format or --out it prints JSON Lines.',
  examples: [
    ['shoal export --out audit.csv --outcome fetched', 'Audit the site in a spreadsheet'],
    ['shoal export --format markdown --out notes', 'Save each page as a Markdown file'],
    ["shoal export --out shop.parquet --field price='.price'", 'Pick a value out of every page'],
  ],
  async run(call) {
    const plan = await planOf(call);
    return withClient(call, async (client) => {
      if (plan.format === 'markdown') return exportMarkdown(call, client, plan);
      const write = (out: Writable): Promise<void> => writeExport(client, plan, out);
      if (plan.path === undefined) return print(call, write);
      await writeWhole(plan.path, write);
      call.err.note(`Wrote ${plan.path}.`);
    });
  },
};

async function writeExport(client: Client, plan: Plan, out: Writable): Promise<void> {
  if (plan.format === 'cdxj')
    return (await import('../../../cluster/answers/export/cdxj.js')).writeCdxj(withoutDoms(client), plan.filter, out);
  if (plan.format === 'wacz')
    return (await import('../../../cluster/answers/export/wacz.js')).writeWacz(withoutDoms(client), plan.filter, out);
  await pipeline(await encode(await tableOf(client, plan), plan), out, { end: false });
}

/** An archive replays what servers sent, so its pages' histories have no rendered DOMs. */
function withoutDoms(client: Client): Client {
  const view = client.alsoTelling(() => {});
  view.pages = async function* (filter) {
    for await (const page of client.pages(filter)) yield { ...page, history: responsesOf(page) };
  };
  return view;
}

async function tableOf(client: Client, plan: Plan): Promise<Table> {
  switch (plan.table) {
    case 'pages':
      return (await import('../../../cluster/answers/export/page-table.js')).pageTable(client, plan.filter, plan);
    case 'links':
      return (await import('../../../cluster/answers/export/link-table.js')).linkTable(client, plan.filter);
    case 'issues':
      return (await import('../../../cluster/answers/export/issue-table.js')).issueTable(client, plan.filter);
  }
}

async function encode(table: Table, { format }: Plan): Promise<Pieces> {
  if (format === 'csv') return (await import('../../../cluster/answers/export/csv.js')).csvOf(table);
  if (format === 'parquet') return (await import('../../../cluster/answers/export/parquet.js')).parquetOf(table);
  const names = Object.keys(table.columns);
  const line = (row: Row): string => jsonLine(Object.fromEntries(names.map((name) => [name, row[name] ?? null])));
  return batchedLines('', table.rows, line);
}

/** A reader that leaves early, as `head` does, ends the export without an error. */
async function print({ out }: Call, write: (out: Writable) => Promise<void>): Promise<void> {
  const pipe = new PassThrough();
  const writing = write(pipe).then(
    () => pipe.end(),
    (error: Error) => pipe.destroy(error),
  );
  await out.writeAll(pipe);
  await writing;
}

async function exportMarkdown(
  { out, err }: Call,
  client: Client,
  { path: folder, filter, choice }: Plan,
): Promise<void> {
  const { markdownPages } = await import('../../../cluster/answers/export/markdown-pages.js');
  let written = 0;
  let empty = 0;
  async function* printed(): AsyncIterable<string> {
    for await (const { path, markdown } of markdownPages(client, filter, choice)) {
      if (markdown === undefined) {
        empty++;
        continue;
      }
      written++;
      if (folder !== undefined) await writeInFolder(folder, path, markdown);
      else yield `${out.isTerminal ? cleanLines(markdown) : markdown}\n`;
    }
  }
  await out.writeAll(printed());
  const pages = (count: number): string => `${count} ${count === 1 ? 'page' : 'pages'}`;
  if (folder !== undefined) err.note(`Wrote ${pages(written)} under ${folder}.`);
  if (empty > 0) err.note(`Left out ${pages(empty)}, of which --select and --remove leave nothing.`);
}
