// Reads a crawl as one whole, however many shards it has and however they are reached.
import type { Catalog, ShardPlace, Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Capture, Page, PageFilter, PageLink, PageQuery } from '../../proto/generated/shoal/v1/reader.js';
import { hostsOf, pageTest } from '../../shards/reader/page-filter.js';
import { diskOfFile } from '../../shards/store/meta.js';
import { codeOf, ShoalError } from '../../src/errors.js';
import { UrlReader } from '../../src/url/reader.js';
import type { Connection } from './connection.js';
import { knowsMore, mergePages } from './merge-pages.js';
import { type OnMissing, Survey } from './survey.js';
import { type Checked, verifyCaptures } from './verify-captures.js';

const EVERY_PAGE: PageFilter = { outcomes: [], statuses: [], hosts: [], include: [], exclude: [] };

type Found = Readonly<{ page: Page; shard: ShardPlace; query: PageQuery }>;

export class Client {
  /** False where nothing is running. */
  readonly live: boolean;
  readonly catalog: Catalog;
  readonly #connection: Connection;
  readonly #onMissing: OnMissing;

  /** `onMissing` hears, once for each shard, that an answer may lack that shard's part. */
  constructor(connection: Connection, onMissing?: OnMissing) {
    this.live = connection.live;
    this.catalog = connection.catalog;
    this.#connection = connection;
    const told = new Set<string>();
    this.#onMissing = (shardId, error) => {
      if (told.has(shardId)) return;
      told.add(shardId);
      onMissing?.(shardId, error);
    };
  }

  status(): Promise<Status> {
    return this.catalog.getStatus({});
  }

  async *pages(filter: PageFilter): AsyncIterable<Page> {
    // A wrong filter is refused here too, so that the refusal does not depend on a shard being up.
    pageTest(filter);
    yield* pagesIn(await this.#survey(), filter);
  }

  /** `undefined` where the crawl has never seen the URL. */
  async page(url: string): Promise<Page | undefined> {
    return (await this.#find(await this.#survey(), url))?.page;
  }

  async *links(url: string): AsyncIterable<PageLink> {
    const survey = await this.#survey();
    const found = await this.#find(survey, url);
    if (!found) return;
    for await (const batch of survey.stream(found.shard, (reader) => reader.listLinks(found.query))) yield* batch.links;
    survey.insistOn([found.shard]);
  }

  /** The body, content coding undone. */
  async *body(capture: Capture): AsyncIterable<Buffer> {
    const survey = await this.#survey();
    const shards = survey.withDisk(diskOfFile(capture.file));
    const message = `No shard has ${capture.file}; it was on a disk that is lost. Crawl the page again.`;
    let failure: unknown = new ShoalError('WARC_LOST', 'halted', message);
    for (const shard of shards) {
      let hasBegun = false;
      try {
        for await (const { bytes } of survey.stream(shard, (reader) => reader.readCapture(capture))) {
          hasBegun = true;
          yield bytes;
        }
        if (!survey.isMissing(shard)) return;
      } catch (error) {
        // During a drain one of two shards may lack the file.
        if (codeOf(error) !== 'WARC_DAMAGED') throw error;
        failure = error;
      }
      if (hasBegun) break;
    }
    survey.insistOn(shards);
    throw failure;
  }

  /** Checks every WARC file, then every capture. Each report counts what was checked since the last. */
  async *verify(): AsyncIterable<Checked> {
    const survey = await this.#survey();
    for (const shard of survey.shards) {
      for await (const report of survey.stream(shard, (reader) => reader.verifyFiles({}))) {
        yield { ...report, captures: 0 };
      }
    }
    yield* verifyCaptures(survey, pagesIn(survey, EVERY_PAGE));
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #survey(): Promise<Survey> {
    return new Survey(this.#connection, await this.catalog.getMap({}), this.#onMissing);
  }

  async #find(survey: Survey, url: string): Promise<Found | undefined> {
    const address = new UrlReader(await this.catalog.getSettings({})).parse(url);
    if (!address) throw new ShoalError('BAD_URL', 'input', `"${url}" is not an http or https URL. Write it in full.`);
    const query: PageQuery = { url: address.url, key: address.key };
    const shards = survey.withRange(address.range);
    const replies = await Promise.all(shards.map((shard) => survey.ask(shard, (reader) => reader.getPage(query))));
    let found: Found | undefined;
    for (const [i, shard] of shards.entries()) {
      const page = replies[i]?.page;
      if (page && (!found || knowsMore(page, found.page))) found = { page, shard, query };
    }
    if (!found) survey.insistOn(shards);
    return found;
  }
}

async function* pagesIn(survey: Survey, filter: PageFilter): AsyncIterable<Page> {
  const hosts = hostsOf(filter);
  const shards = hosts.length > 0 ? [...new Set(hosts.flatMap(({ range }) => survey.withRange(range)))] : survey.shards;
  yield* mergePages(shards.map((shard) => survey.stream(shard, (reader) => reader.listPages(filter))));
  survey.insistOnAny(shards);
}
