// What an HTML page weighs: itself, and its JavaScript and CSS, inline and in files.
import { codeOf } from '../../../src/base/errors.js';
import type { Scratch } from '../../../src/base/scratch-db.js';
import type { Facts } from '../../../src/content/dom/facts.js';
import { headerValue } from '../../../src/web/http/headers.js';
import type { Client } from '../../client/client.js';
import type { Document } from '../../client/documents.js';
import { Histogram, type Spread } from './tallies.js';

const SCHEMA = `
  CREATE TABLE weights (id INTEGER PRIMARY KEY, inline INTEGER);
  CREATE TABLE unread_heads (file TEXT, offset INTEGER, length INTEGER);
  CREATE TABLE embeds (id INTEGER, script INTEGER, key TEXT, PRIMARY KEY (id, script, key)) WITHOUT ROWID;`;

// A redirect weighs what its target does. Each run of this goes back one hop.
const WEIGH_REDIRECTS = `
  UPDATE urls SET bytes = (SELECT bytes FROM urls t WHERE t.key = urls.redirect) WHERE redirect NOT NULL AND bytes IS NULL;`;
const MAX_HOPS = 5;

const BY_PAGE = `
  SELECT inline,
    total(bytes) FILTER (WHERE script) AS scriptBytes, count(*) FILTER (WHERE script AND bytes IS NULL) AS unknownScripts,
    total(bytes) FILTER (WHERE NOT script) AS styleBytes, count(*) FILTER (WHERE NOT script AND bytes IS NULL) AS unknownStyles
  FROM weights LEFT JOIN embeds USING (id) LEFT JOIN urls USING (key) GROUP BY id`;
type Row = Record<'inline' | 'scriptBytes' | 'unknownScripts' | 'styleBytes' | 'unknownStyles', number>;

const COMPRESSED = /gzip|deflate|br|zstd/i;
const HEADS_A_CALL = 256;
const MUCH_SCRIPT_BYTES = 1000;

type Span = { file: string; offset: number; length: number };
type Part = 'html' | 'inlineScript' | 'externalScript' | 'inlineStyle' | 'externalStyle';
export type Sizes = Readonly<Record<Part, Spread | null>>;

/** `unknown` pages could not be judged. `share` is of all pages, so it is a floor where there are any. */
export type Share = Readonly<{ pages: number; unknown: number; share: number }>;
export type Shares = Readonly<Record<'compressed' | 'over1kBScript' | 'emptyWithoutScript', Share>>;

export class Weights {
  readonly #html = new Histogram();
  readonly #inlineScript = new Histogram();
  readonly #inlineStyle = new Histogram();
  readonly #compressed = { pages: 0, unknown: 0 };
  #empty = 0;
  #pages = 0;

  constructor(private readonly scratch: Scratch) {
    scratch.exec(SCHEMA);
  }

  add({ page, links, headers, body }: Document, facts: Facts): void {
    const id = ++this.#pages;
    this.#html.add(page.bytes ?? body?.length ?? 0);
    this.#inlineScript.add(facts.inlineScriptBytes);
    this.#inlineStyle.add(facts.inlineStyleBytes);
    if (facts.needsScript) this.#empty++;
    if (!headers || page.rendered) this.#readHeadLater(page);
    else if (COMPRESSED.test(headerValue(headers, 'content-encoding') ?? '')) this.#compressed.pages++;
    this.scratch.add('weights', id, facts.inlineScriptBytes);
    for (const { kind, address } of links) {
      if (!address || (kind !== 'script' && kind !== 'stylesheet')) continue;
      this.scratch.add('embeds', id, Number(kind === 'script'), address.key);
    }
  }

  /** For a response that is on another shard, or that a rendered DOM stood in for. It is unknown until it is read. */
  #readHeadLater({ history }: Document['page']): void {
    this.#compressed.unknown++;
    // The first of this version, since a 304 need not repeat the coding.
    const capture = history.find(({ digest }) => digest === history.at(-1)?.digest);
    if (capture) this.scratch.add('unread_heads', capture.file, capture.offset, capture.length);
  }

  async #readHeads(client: Client): Promise<void> {
    const places: Span[] = [];
    const read = async (file: string): Promise<void> => {
      try {
        for await (const { head } of client.records({ file, places: places.splice(0), withBytes: false })) {
          this.#compressed.unknown--;
          if (COMPRESSED.test(head?.contentEncoding ?? '')) this.#compressed.pages++;
        }
      } catch (error) {
        if (codeOf(error) !== 'WARC_LOST') throw error;
      }
    };
    for await (const span of this.scratch.each<Span>('SELECT * FROM unread_heads ORDER BY file, offset')) {
      if (places[0] && (places[0].file !== span.file || places.length === HEADS_A_CALL)) await read(places[0].file);
      places.push(span);
    }
    if (places[0]) await read(places[0].file);
  }

  async sum(client: Client): Promise<{ htmlPages: number; sizes: Sizes; shares: Shares }> {
    await this.#readHeads(client);
    const [externalScript, externalStyle] = [new Histogram(), new Histogram()];
    const scripted = { pages: 0, unknown: 0 };
    this.scratch.exec(WEIGH_REDIRECTS.repeat(MAX_HOPS));
    for await (const row of this.scratch.each<Row>(BY_PAGE)) {
      if (row.unknownScripts === 0) externalScript.add(row.scriptBytes);
      if (row.unknownStyles === 0) externalStyle.add(row.styleBytes);
      if (row.inline + row.scriptBytes > MUCH_SCRIPT_BYTES) scripted.pages++;
      else if (row.unknownScripts > 0) scripted.unknown++;
    }
    const shareOf = (counts: Omit<Share, 'share'>): Share => ({ ...counts, share: counts.pages / (this.#pages || 1) });
    return {
      htmlPages: this.#pages,
      sizes: {
        html: this.#html.spread(),
        inlineScript: this.#inlineScript.spread(),
        externalScript: externalScript.spread(),
        inlineStyle: this.#inlineStyle.spread(),
        externalStyle: externalStyle.spread(),
      },
      shares: {
        compressed: shareOf(this.#compressed),
        over1kBScript: shareOf(scripted),
        emptyWithoutScript: shareOf({ pages: this.#empty, unknown: 0 }),
      },
    };
  }
}
