// Has the shards pick `--each` and `--field` out of pages, and tells the user what came to nothing.
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';
import type { Rereading, RereadJob } from '../../../proto/generated/shoal/v1/tables.js';
import { counted } from '../../../src/text/display.js';
import type { Client } from '../../client/client.js';
import { reread } from '../../client/reread.js';
import type { Rows } from '../sql/session.js';
import type { Picks } from './plan.js';

export type Note = (message: string) => void;

const MAX_NAMED_PAGES = 20;

const isMarkup = ({ type }: Page): boolean => type === 'text/html' || type === 'application/xhtml+xml';
/** Servers label JSON in all these ways. Its first character decides. */
export const MAY_BE_JSON = /json|javascript|^text\/(?:plain|html)$/;

/** What the fields have given so far. */
export class Tally {
  readonly #matched = new Set<number>();
  #pages = 0;
  #rows = 0;
  #faults = 0;

  constructor(
    private readonly picks: Picks,
    private readonly note: Note,
  ) {}

  addPage({ url }: Page, { fault }: Rereading): void {
    this.#pages++;
    if (fault && ++this.#faults <= MAX_NAMED_PAGES) this.note(`${url}: ${fault}`);
  }

  addRow(values: readonly unknown[]): void {
    this.#rows++;
    for (const [at, value] of values.entries())
      if (value !== null && !(Array.isArray(value) && value.length === 0)) this.#matched.add(at);
  }

  report(): void {
    const { each, fields } = this.picks;
    const more = this.#faults - MAX_NAMED_PAGES;
    if (more > 0) this.note(`${counted(more, 'more page')} could not be read whole.`);
    const hint = 'See what was stored with shoal cat URL.';
    if (each !== undefined && this.#rows === 0) {
      this.note(`--each ${each} matched nothing in ${counted(this.#pages, 'page')}. ${hint}`);
      return;
    }
    for (const [at, { typed }] of fields.entries())
      if (!this.#matched.has(at)) this.note(`--field ${typed} matched nothing. ${hint}`);
  }
}

/** `url` and the fields: a row for each match, or without `each` for each page. `takes` chooses among the pages. */
export async function* pickedRows(
  client: Client,
  pages: AsyncIterable<Page>,
  picks: Picks,
  note: Note,
  takes = picks.each?.trim().startsWith('$') ? (page: Page) => MAY_BE_JSON.test(page.type ?? '') : isMarkup,
): AsyncIterable<Rows> {
  const names = ['url', ...picks.fields.map(({ name }) => name)];
  yield { names, rows: [] };
  const tally = new Tally(picks, note);
  const job: RereadJob = {
    select: [],
    remove: [],
    rows: { each: picks.each, fields: picks.fields.map(({ typed }) => typed) },
  };
  for await (const [page, reading] of reread(client, pages, job, takes)) {
    tally.addPage(page, reading);
    const rows: unknown[][] = JSON.parse(reading.rows ?? '[]');
    for (const row of rows) tally.addRow(row);
    // Each row repeats the URL, which may be long, so they are written a few at a time.
    for (let at = 0; at < rows.length; at += 1000)
      yield { names, rows: rows.slice(at, at + 1000).map((row) => [page.url, ...row]) };
  }
  tally.report();
}
