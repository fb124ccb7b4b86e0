// An export in any format that is one stream of bytes. A format's code is loaded only when it is asked for.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Field } from '../../../src/content/dom/field.js';
import { responsesOf } from '../../../src/net/render/copies.js';
import { jsonLine } from '../../../src/text/display.js';
import type { Client } from '../../client/client.js';
import { type Narrowing, withChosenPages } from './chosen-pages.js';
import { batchedLines, type Row, type Table } from './table.js';

export const FORMATS = ['jsonl', 'csv', 'markdown', 'parquet', 'cdxj', 'wacz'] as const;
export const TABLES = ['pages', 'links', 'issues', 'sections'] as const;

export type Plan = Narrowing &
  Readonly<{
    format: (typeof FORMATS)[number];
    table: (typeof TABLES)[number];
    /** Absent for standard output. */
    path?: string;
    fields: readonly Field[];
    withText: boolean;
    prune: boolean;
    /** Whether Markdown has the links' addresses. */
    links: boolean;
  }>;

export function writeExport(client: Client, plan: Plan, out: Writable, note: (message: string) => void): Promise<void> {
  return withChosenPages(client, plan, async (chosen) => {
    if (plan.format === 'cdxj') return (await import('./cdxj.js')).writeCdxj(withoutDoms(chosen), plan.filter, out);
    if (plan.format === 'wacz') return (await import('./wacz.js')).writeWacz(withoutDoms(chosen), plan.filter, out);
    await pipeline(await encode(await tableOf(client, chosen, plan, note), plan), out, { end: false });
  });
}

/** An archive replays what servers sent, so its pages' histories have no rendered DOMs. */
function withoutDoms(client: Client): Client {
  const view = client.withListeners(() => {});
  view.pages = async function* (filter) {
    for await (const page of client.pages(filter)) yield { ...page, history: responsesOf(page) };
  };
  return view;
}

/** Rank and the audit read the whole crawl, whichever pages are chosen. */
async function tableOf(client: Client, chosen: Client, plan: Plan, note: (message: string) => void): Promise<Table> {
  switch (plan.table) {
    case 'pages':
      return (await import('./page-table.js')).pageTable(client, chosen, plan.filter, plan);
    case 'links':
      return (await import('./link-table.js')).linkTable(chosen, plan.filter);
    case 'sections':
      return (await import('./section-table.js')).sectionTable(chosen, plan, note);
    case 'issues':
      return (await import('./issue-table.js')).issueTable(client, chosen, plan.filter);
  }
}

async function encode(table: Table, { format }: Plan): Promise<AsyncIterable<string | Buffer>> {
  if (format === 'csv') return (await import('./csv.js')).csvOf(table);
  if (format === 'parquet') return (await import('./parquet.js')).parquetOf(table);
  const names = Object.keys(table.columns);
  const line = (row: Row): string => jsonLine(Object.fromEntries(names.map((name) => [name, row[name] ?? null])));
  return batchedLines('', table.rows, line);
}
