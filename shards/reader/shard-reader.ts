// Answers questions from what a shard has committed. It never writes, so the shard may be running or stopped.
import type { PageLink, PageQuery, Reader } from '../../proto/generated/shoal/v1/reader.js';
import { ShoalError } from '../../src/base/errors.js';
import { readStored } from '../../src/net/render/dom-record.js';
import type { Files } from '../../src/ports/files.js';
import { END, type Store, scanAll } from '../../src/ports/store.js';
import { worded } from '../../src/reasons/reason.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { linksKey, recordKey, recordsPrefix } from '../model/keys.js';
import type { UrlRecord } from '../model/record.js';
import { isMereGuess } from '../policy/sitemap-claims.js';
import { readMeta } from '../store/read-meta.js';
import { withContents } from './contents.js';
import { listHosts } from './hosts.js';
import { linksOf, pageOf } from './page.js';
import { laterKey, pageTest, prefixesOf, rangesFrom, rowTest, startAfter } from './page-filter.js';
import { readRecords } from './records.js';
import { listScriptAnswers } from './script-answers.js';
import { verifyCaptures, verifyFiles, verifyStore } from './verify.js';

// A stream holds one batch at a time, and a batch is small enough not to hold up the crawl beside it.
const BATCH_SIZE = 256;
const BODY_PART_BYTES = 256 * 1024;
// A body is decoded in memory, and a few stored bytes can stand for very many. One that grows by more than this is
// sent up to there, and then its stream fails.
const MAX_GROWTH_BYTES = 128 * 1024 * 1024;

export const shardReader = (store: Store, files: Files): Reader => ({
  /** A batch is sent even where no page passed, so that a client never takes a long scan for silence. */
  async *listPages(filter) {
    const passes = pageTest(filter);
    const mayPass = rowTest(filter);
    const prefixes = prefixesOf(filter);
    const start = startAfter(filter.after);
    for await (const prefix of prefixes.length > 0 ? prefixes : rangesFrom(store, start, recordsPrefix)) {
      if (start >= prefix + END) continue;
      for await (const rows of scanAll(store, laterKey(start, prefix), prefix + END, BATCH_SIZE)) {
        const pages = rows.flatMap(([key, row]) => {
          if (!mayPass(row)) return [];
          const record: UrlRecord = JSON.parse(row);
          return isMereGuess(record) ? [] : pageOf(key, record);
        });
        yield* withContents(pages.filter(passes), filter, store, files);
      }
    }
  },

  async getPage(query) {
    const key = rowKeyOf(query);
    const [row] = await store.getMany([key]);
    return row === undefined ? {} : { page: pageOf(key, JSON.parse(row)) };
  },

  async *listLinks(query) {
    const key = rowKeyOf(query);
    const [row, linksRow] = await store.getMany([key, linksKey(key)]);
    if (row === undefined) return;
    let links: PageLink[] = [];
    for (const link of linksOf(JSON.parse(row), linksRow === undefined ? undefined : JSON.parse(linksRow))) {
      if (links.push(link) < BATCH_SIZE) continue;
      yield { links };
      links = [];
    }
    if (links.length > 0) yield { links };
  },

  async *readCapture(capture) {
    const { head, body } = await readStored(files, capture);
    const maxBytes = body.length + MAX_GROWTH_BYTES;
    const decoded = decodeWhole(head.headers, body, maxBytes, (reason) => {
      throw new ShoalError('UNDECODABLE_BODY', 'halted', worded(reason));
    });
    for (let start = 0; start < decoded.length; start += BODY_PART_BYTES) {
      yield { bytes: decoded.subarray(start, start + BODY_PART_BYTES) };
    }
    if (decoded.length < maxBytes) return;
    const message = `The body was cut at ${maxBytes} decoded bytes. Read the rest with a WARC tool, from ${capture.file} at offset ${capture.offset}.`;
    throw new ShoalError('BODY_TOO_LARGE', 'halted', message);
  },

  async *verifyFiles() {
    const meta = await readMeta(store, "this shard's folder");
    if (meta) yield* verifyStore(store, meta);
    yield* verifyFiles(files, meta);
  },

  async *listScriptAnswers() {
    yield* listScriptAnswers(files, await readMeta(store, "this shard's folder"));
  },

  verifyCaptures: ({ captures }) => verifyCaptures(files, captures),
  listHosts: (query) => listHosts(store, query),
  readRecords: (query) => readRecords(files, query),
});

/** Only the client knows the crawl's key rules. One that sends no key, as by hand, gets the default rules. */
function rowKeyOf({ url, key }: PageQuery): string {
  const address = new UrlReader().parse(url);
  if (!address) throw new ShoalError('BAD_URL', 'input', `"${url}" is not an http or https URL. Write it in full.`);
  return recordKey({ ...address, key: key || address.key });
}
