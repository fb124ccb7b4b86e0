// The stored records of the pages that pass a filter, and their index lines, sorted on disk.
//
// Invariant: a revisit's original is among the records, whatever the filter says, and no record comes twice.
import type { Page, RecordHead, RecordPart, RecordPlace } from '../../../proto/generated/shoal/v1/reader.js';
import { surtOf } from '../../../src/warc/surt.js';
import type { Client } from '../../client/client.js';
import { HTML_TYPES } from '../../client/documents.js';
import { Scratch } from './scratch-db.js';

const SCHEMA = `
  CREATE TABLE places (file TEXT, offset INTEGER, length INTEGER, round INTEGER, url TEXT, PRIMARY KEY (file, offset)) WITHOUT ROWID;
  CREATE TABLE lines (line TEXT);
  CREATE TABLE pages (depth INTEGER, line TEXT);`;

const PLACES_A_CALL = 256;
const LINES_A_BLOCK = 1024;

export class RecordIndex {
  readonly #scratch = new Scratch(SCHEMA);

  constructor(private readonly client: Client) {}

  async choose(pages: AsyncIterable<Page>): Promise<void> {
    for await (const page of pages) {
      for (const { file, offset, length, url } of page.history)
        this.#scratch.add('places', file, offset, length, 0, url ?? page.url);
      const line = pageLine(page);
      if (line) this.#scratch.add('pages', page.depth, line);
    }
  }

  /** In the order of the files, which is the quickest to read. The originals that the filter left out come last. */
  async *records(withBytes: boolean): AsyncIterable<RecordPart> {
    for (const round of [0, 1]) {
      const files = this.#scratch.all<{ file: string }>('SELECT DISTINCT file FROM places WHERE round = ?', round);
      for (const { file } of files) {
        for (const places of this.#placesIn(file, round)) {
          for await (const part of this.client.records({ file, places, withBytes })) {
            if (part.head?.originalFile)
              this.#scratch.add(
                'places',
                part.head.originalFile,
                part.head.originalOffset,
                0,
                1,
                part.head.capture?.url ?? '',
              );
            yield part;
          }
        }
      }
    }
  }

  /** `moved` is the record's place in a copy. */
  addLine({ capture, contentType, originalFile }: RecordHead, moved?: { file: string; offset: number }): void {
    if (!capture?.url) return;
    const { url, atMs, status, digest, length } = capture;
    const { file, offset } = moved ?? capture;
    const mime = originalFile ? 'warc/revisit' : contentType?.split(/[;\s]/)[0]?.toLowerCase() || 'unk';
    // Indexers write the numbers as strings, and some readers count on it.
    const fields = { url, mime, status: `${status}`, digest, length: `${length}`, offset: `${offset}`, filename: file };
    const time = new Date(atMs).toISOString().replace(/\D/g, '').slice(0, 14);
    this.#scratch.add('lines', `${surtOf(url)} ${time} ${JSON.stringify(fields)}`);
  }

  /** The index in byte order, in blocks of whole lines. */
  lines(): AsyncIterable<string> {
    return this.#blocks('SELECT line FROM lines ORDER BY line');
  }

  /** A JSON line for each HTML page, the seeds first. */
  pages(): AsyncIterable<string> {
    return this.#blocks('SELECT line FROM pages ORDER BY depth, rowid');
  }

  close(): void {
    this.#scratch.close();
  }

  *#placesIn(file: string, round: number): Iterable<RecordPlace[]> {
    const sql = `SELECT offset, length, url FROM places WHERE file = ? AND round = ? AND offset > ? ORDER BY offset LIMIT ${PLACES_A_CALL}`;
    for (let after: number | undefined = -1; after !== undefined; ) {
      const places: RecordPlace[] = this.#scratch.all(sql, file, round, after);
      if (places.length > 0) yield places;
      after = places.at(-1)?.offset;
    }
  }

  async *#blocks(sql: string): AsyncIterable<string> {
    const block: string[] = [];
    for await (const { line } of this.#scratch.each<{ line: string }>(sql)) {
      if (block.push(`${line}\n`) === LINES_A_BLOCK) yield block.splice(0).join('');
    }
    if (block.length > 0) yield block.join('');
  }
}

function pageLine({ url, outcome, type = '', title, history }: Page): string | undefined {
  const capture = history.at(-1);
  if (!capture || outcome !== 'FETCHED' || !HTML_TYPES.includes(type)) return undefined;
  return JSON.stringify({
    url: url.includes('#') ? url : (capture.url ?? url),
    ts: new Date(capture.atMs).toISOString(),
    title,
  });
}
