// The stored records of the pages that pass a filter, and their index lines, sorted on disk.
//
// Invariant: a revisit's original is among the records, whatever the filter says, and no record comes twice.
import type { Capture, Page, RecordHead, RecordPart, RecordPlace } from '../../../proto/generated/shoal/v1/reader.js';
import { urlOfPost } from '../../../src/warc/post-query.js';
import type { Client } from '../../client/client.js';
import { HTML_TYPES } from '../../client/documents.js';
import { Scratch } from './scratch-db.js';
import { type ScriptFilter, scriptAnswers } from './script-answers.js';

/** How a replay tool spells the start of a line. */
type Dialect = Readonly<{ keyOf(url: string): string; timeDigits: number }>;
type Place = RecordPlace & Readonly<{ url: string; postQuery: string | null }>;

const SCHEMA = `
  CREATE TABLE places (file TEXT, offset INTEGER, length INTEGER, round INTEGER, url TEXT, postQuery TEXT, PRIMARY KEY (file, offset)) WITHOUT ROWID;
  CREATE TABLE lines (start TEXT, fields TEXT, url TEXT, digest TEXT, file TEXT, offset INTEGER);
  CREATE TABLE stand_ins (start TEXT, url TEXT, digest TEXT, file TEXT, offset INTEGER);
  CREATE TABLE pages (depth INTEGER, line TEXT);`;

const OWN_LINES = `SELECT start || ' ' || fields AS line FROM lines`;
// The URL's own answer has the right headers, where the body lies in the record of another URL.
const STAND_IN_LINES = `
  SELECT line FROM (
    SELECT s.start || ' ' || coalesce(
      (SELECT fields FROM lines l WHERE l.digest = s.digest AND l.url = s.url AND l.start <= s.start
        AND l.fields ->> 'status' = '200' ORDER BY l.start DESC LIMIT 1),
      (SELECT json_set(fields, '$.url', s.url) FROM lines l WHERE l.file = s.file AND l.offset = s.offset)
    ) AS line FROM stand_ins s
  ) WHERE line IS NOT NULL`;

const PLACES_A_CALL = 256;
const LINES_A_BLOCK = 1024;
// A look-up of ReplayWeb.page reads at most seven of the blocks that have its path, as in `/image?id=…`. So a path's lines
// stay in one block up to this many, which is some 8 MB.
const MAX_LINES_A_BLOCK = 16_384;

export class RecordIndex {
  readonly #scratch = new Scratch(SCHEMA);
  #hasStandIns = false;

  constructor(
    private readonly client: Client,
    private readonly dialect: Dialect,
  ) {}

  /** With a rendered page come the answers that scripts got. */
  async choose(pages: AsyncIterable<Page>, scripts?: ScriptFilter): Promise<void> {
    let isAnyRendered = false;
    for await (const page of pages) {
      for (const { file, offset, length, url } of page.history)
        this.#scratch.add('places', file, offset, length, 0, url ?? page.url, undefined);
      const line = pageLine(page);
      if (line) this.#scratch.add('pages', page.depth, line);
      isAnyRendered ||= page.rendered !== undefined || page.renderFault !== undefined;
    }
    if (!isAnyRendered) return;
    for await (const { capture, postQuery } of scriptAnswers(this.client, scripts)) {
      const { file, offset, length, url } = capture as Capture;
      this.#scratch.add('places', file, offset, length, 0, url, postQuery);
    }
  }

  /** In the order of the files, which is the quickest to read. The originals that the filter left out come last. */
  async *records(withBytes: boolean): AsyncIterable<RecordPart & { postQuery?: string }> {
    for (const round of [0, 1]) {
      const files = this.#scratch.all<{ file: string }>('SELECT DISTINCT file FROM places WHERE round = ?', round);
      for (const { file } of files) {
        for (const places of this.#placesIn(file, round)) {
          for await (const part of this.client.records({ file, places, withBytes })) {
            const { capture, originalFile, originalOffset } = part.head ?? {};
            if (originalFile) this.#scratch.add('places', originalFile, originalOffset, 0, 1, capture?.url, undefined);
            yield {
              ...part,
              postQuery: places.find(({ offset }) => offset === capture?.offset)?.postQuery ?? undefined,
            };
          }
        }
      }
    }
  }

  addLine({ capture, contentType, originalFile }: RecordHead, postQuery?: string): void {
    if (!capture?.url) return;
    const { url, atMs, status, digest, length, offset, file } = capture;
    const mime = originalFile ? 'warc/revisit' : contentType?.split(/[;\s]/)[0]?.toLowerCase() || 'unk';
    // Indexers write the numbers as strings, and some readers count on it.
    const fields = { url, mime, status: `${status}`, digest, length: `${length}`, offset: `${offset}`, filename: file };
    const post = postQuery === undefined ? {} : { method: 'POST', requestBody: postQuery };
    const start = this.#startOf(postQuery === undefined ? url : urlOfPost(url, postQuery), atMs);
    this.#scratch.add('lines', start, JSON.stringify({ ...fields, ...post }), url, digest, file, offset);
  }

  /** A line with the revisit's key and time that leads to the answer which it confirmed. */
  addStandIn({ capture, originalFile, originalOffset }: RecordHead): void {
    if (!capture?.url) return;
    const { url, atMs, digest } = capture;
    this.#scratch.add('stand_ins', this.#startOf(url, atMs), url, digest, originalFile, originalOffset);
    this.#hasStandIns = true;
  }

  /** The index in byte order, in blocks of whole lines. */
  lines(): AsyncIterable<string> {
    if (!this.#hasStandIns) return this.#blocks(`${OWN_LINES} ORDER BY line`, pathOf);
    this.#scratch.exec('CREATE INDEX by_body ON lines (digest, url); CREATE INDEX by_place ON lines (file, offset)');
    return this.#blocks(`${OWN_LINES} UNION ALL ${STAND_IN_LINES} ORDER BY line`, pathOf);
  }

  /** A JSON line for each HTML page, the seeds first. */
  pages(): AsyncIterable<string> {
    return this.#blocks('SELECT line FROM pages ORDER BY depth, rowid');
  }

  close(): void {
    this.#scratch.close();
  }

  *#placesIn(file: string, round: number): Iterable<Place[]> {
    const sql = `SELECT offset, length, url, postQuery FROM places WHERE file = ? AND round = ? AND offset > ? ORDER BY offset LIMIT ${PLACES_A_CALL}`;
    for (let after: number | undefined = -1; after !== undefined; ) {
      const places: Place[] = this.#scratch.all(sql, file, round, after);
      if (places.length > 0) yield places;
      after = places.at(-1)?.offset;
    }
  }

  #startOf(url: string, atMs: number): string {
    const { keyOf, timeDigits } = this.dialect;
    return `${keyOf(url)} ${new Date(atMs).toISOString().replace(/\D/g, '').slice(0, timeDigits)}`;
  }

  /** A block grows past its usual size while its lines are of one group. */
  async *#blocks(sql: string, groupOf = (line: string) => line): AsyncIterable<string> {
    const block: string[] = [];
    for await (const { line } of this.#scratch.each<{ line: string }>(sql)) {
      const mayEnd = block.length >= LINES_A_BLOCK && groupOf(line) !== groupOf(block.at(-1) as string);
      if (mayEnd || block.length === MAX_LINES_A_BLOCK) yield block.splice(0).join('');
      block.push(`${line}\n`);
    }
    if (block.length > 0) yield block.join('');
  }
}

export const isNotModified = ({ capture, originalFile }: RecordHead): boolean =>
  capture?.status === 304 && originalFile !== undefined;

const pathOf = (line: string): string => line.slice(0, line.search(/[? ]/));

function pageLine({ url, outcome, type = '', title, history }: Page): string | undefined {
  const capture = history.at(-1);
  if (!capture || outcome !== 'FETCHED' || !HTML_TYPES.includes(type)) return undefined;
  return JSON.stringify({
    url: url.includes('#') ? url : (capture.url ?? url),
    ts: new Date(capture.atMs).toISOString(),
    title,
  });
}
