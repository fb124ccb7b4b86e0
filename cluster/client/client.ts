// Reads a crawl as one whole, however many shards it has and however they are reached.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog, ShardPlace, Status } from '../../proto/generated/shoal/v1/catalog.js';
import type {
  Capture,
  Host,
  Page,
  PageFilter,
  PageLink,
  PageQuery,
  Reader,
  RecordPart,
  RecordPlace,
  RecordQuery,
} from '../../proto/generated/shoal/v1/reader.js';
import type { Search } from '../../proto/generated/shoal/v1/search.js';
import type { ShardTables } from '../../proto/generated/shoal/v1/tables.js';
import { rangeOfKey } from '../../shards/model/keys.js';
import { diskOfFile } from '../../shards/model/meta.js';
import { unreadable } from '../../shards/reader/contents.js';
import { pageTest, prefixesOf } from '../../shards/reader/page-filter.js';
import { codeOf, messageOf, ShoalError } from '../../src/base/errors.js';
import type { Described } from '../../src/settings/describe.js';
import type { Given } from '../../src/settings/settings.js';
import { UrlReader } from '../../src/web/url/reader.js';
import { rangeOf, siteOf } from '../../src/web/url/site.js';
import type { Connection } from './connection.js';
import { EVERY_PAGE } from './documents.js';
import { FanOut, type OnMissing } from './fan-out.js';
import { knowsMore, mergePages, withCodes } from './merge-pages.js';
import { isUncounted } from './status.js';
import { type Checked, verifyCaptures } from './verify-captures.js';

// A catalog that has just started hears from every shard that is up within a heartbeat or two.
const HEARTBEAT_WAIT_MS = 3000;
const POLL_MS = 200;

export type OnDamage = (message: string) => void;

/** Places in one WARC file. A `url` names the page that damage there costs. */
type Places = Omit<RecordQuery, 'places'> & Readonly<{ places: readonly (RecordPlace & { url?: string })[] }>;

type Found = Readonly<{ page: Page; shard: ShardPlace; query: PageQuery; fanOut: FanOut }>;

export class Client {
  /** False where nothing is running. */
  readonly live: boolean;
  readonly catalog: Catalog;
  readonly shard: Connection['shard'];
  readonly warnings: readonly string[];
  readonly #onMissing: OnMissing;

  /** `onMissing` hears, once for each shard, that an answer may lack that shard's part. */
  constructor(
    private readonly connection: Connection,
    onMissing?: OnMissing,
    /** Hears of each piece of damage that an answer has gone round. */
    readonly onDamage: OnDamage = () => {},
  ) {
    this.live = connection.live;
    this.catalog = connection.catalog;
    this.shard = connection.shard;
    this.warnings = connection.warnings ?? [];
    const told = new Set<string>();
    this.#onMissing = (shardId, error) => {
      if (told.has(shardId)) return;
      told.add(shardId);
      onMissing?.(shardId, error);
    };
  }

  /** Waits a little for shards that the catalog has yet to hear from, so that the totals do not dip as it restarts. */
  async status(): Promise<Status> {
    for (let waitedMs = 0; ; waitedMs += POLL_MS) {
      const status = await this.catalog.getStatus({});
      if (!this.live || waitedMs >= HEARTBEAT_WAIT_MS || !status.shards.some(isUncounted)) return status;
      await sleep(POLL_MS);
    }
  }

  /** Every setting, as `shoal config` shows it. */
  async settings(): Promise<Described[]> {
    return JSON.parse((await this.catalog.getSettings({})).describedJson);
  }

  /** Lays `given` over the crawl's settings. Where it is empty, the catalog is not called. */
  async configure(given: Given): Promise<void> {
    if (Object.keys(given).length === 0) return;
    await this.catalog.configure({ givenJson: JSON.stringify(given), retryUnreachable: false });
  }

  async *pages(filter: PageFilter): AsyncIterable<Page> {
    // A wrong filter is refused here too, so that the refusal does not depend on a shard being up.
    pageTest(filter);
    yield* pagesIn(await this.fanOut(), filter);
  }

  /** Shard by shard. While a range moves, its hosts are taken from its new holder. */
  async *hosts(): AsyncIterable<Host> {
    const fanOut = await this.fanOut();
    const query = { timeoutMs: (await this.catalog.getSettings({})).timeoutMs };
    for (const shard of fanOut.shards) {
      const isHere = ({ host }: Host): boolean =>
        !this.live || fanOut.withRange(rangeOf(siteOf(host))).at(-1)?.id === shard.id;
      for await (const { hosts } of fanOut.stream(shard, (reader) => reader.listHosts(query)))
        yield* hosts.filter(isHere);
    }
    fanOut.insistOnAny(fanOut.shards);
  }

  /** `undefined` where the crawl has never seen the URL. */
  async page(url: string): Promise<Page | undefined> {
    return (await this.#find(url))?.page;
  }

  async *links(url: string): AsyncIterable<PageLink> {
    const found = await this.#find(url);
    if (!found) return;
    const { fanOut } = found;
    for await (const batch of fanOut.stream(found.shard, (reader) => reader.listLinks(found.query))) yield* batch.links;
    fanOut.insistOn([found.shard]);
  }

  /** The body, content coding undone. */
  async *body(capture: Capture, url = capture.url): AsyncIterable<Buffer> {
    try {
      for await (const { bytes } of this.#fromFile(capture.file, (reader) => reader.readCapture(capture))) yield bytes;
    } catch (cause) {
      if (codeOf(cause) !== 'WARC_DAMAGED') throw cause;
      throw new ShoalError('WARC_DAMAGED', 'halted', unreadable(url, cause), { cause });
    }
  }

  /** WARC records, as stored. Those that are damaged are left out. */
  async *records({ file, places, withBytes }: Places): AsyncIterable<RecordPart> {
    for (let read = 0; read < places.length; ) {
      const query = { file, withBytes, places: places.slice(read).map(({ offset, length }) => ({ offset, length })) };
      try {
        for await (const part of this.#fromFile(file, (reader) => reader.readRecords(query))) {
          if (part.head) read++;
          yield part;
        }
        return;
      } catch (error) {
        if (codeOf(error) !== 'WARC_DAMAGED') throw error;
        this.onDamage(unreadable(places[read++]?.url, error));
      }
    }
  }

  async *#fromFile<Part>(file: string, question: (reader: Reader) => AsyncIterable<Part>): AsyncIterable<Part> {
    const fanOut = await this.fanOut();
    const shards = fanOut.withDisk(diskOfFile(file));
    const message = `No shard has ${file}; it was on a disk that is lost. Crawl the page again.`;
    let failure: unknown = new ShoalError('WARC_LOST', 'halted', message);
    for (const shard of shards) {
      let hasBegun = false;
      try {
        for await (const part of fanOut.stream(shard, question)) {
          hasBegun = true;
          yield part;
        }
        if (!fanOut.isMissing(shard)) return;
      } catch (error) {
        // During a drain one of two shards may lack the file.
        if (codeOf(error) !== 'WARC_DAMAGED') throw error;
        failure = error;
      }
      if (hasBegun) break;
    }
    fanOut.insistOn(shards);
    throw failure;
  }

  /** Checks every store and WARC file, then every capture. Each report counts what was checked since the last. */
  async *verify(): AsyncIterable<Checked> {
    const damage = [...this.warnings];
    const fanOut = new FanOut(this.connection, await this.catalog.getMap({}), (shardId, error) => {
      if (codeOf(error) === 'STORE_DAMAGED') damage.push(messageOf(error));
      else this.#onMissing(shardId, error);
    });
    for (const shard of fanOut.shards) {
      for await (const report of fanOut.stream(shard, (reader) => reader.verifyFiles({}))) {
        yield { ...report, captures: 0 };
      }
    }
    if (damage.length === 0 || !fanOut.shards.every((shard) => fanOut.isMissing(shard)))
      yield* verifyCaptures(fanOut, pagesIn(fanOut, EVERY_PAGE));
    yield { files: 0, records: 0, captures: 0, faults: damage.map((problem) => ({ file: 'store', problem })) };
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  index(shard: ShardPlace): Search {
    return this.connection.index(shard);
  }

  tables(shard: ShardPlace): ShardTables {
    return this.connection.tables(shard);
  }

  /** The same crawl, for a task that must know which shards its own answers lacked. It needs no closing. */
  withListeners(onMissing: OnMissing, onDamage?: OnDamage): Client {
    const tellMissing: OnMissing = (shardId, error) => {
      onMissing(shardId, error);
      this.#onMissing(shardId, error);
    };
    return new Client(this.connection, tellMissing, (message) => {
      onDamage?.(message);
      this.onDamage(message);
    });
  }

  async fanOut(): Promise<FanOut> {
    return new FanOut(this.connection, await this.catalog.getMap({}), this.#onMissing);
  }

  /** A route that the crawl has no record of stands for its shell, as any other fragment does. */
  async #find(url: string): Promise<Found | undefined> {
    const fanOut = await this.fanOut();
    const address = new UrlReader(await this.catalog.getSettings({})).parseStored(url);
    if (!address) throw new ShoalError('BAD_URL', 'input', `"${url}" is not an http or https URL. Write it in full.`);
    const query: PageQuery = { url: address.url, key: address.key };
    const shards = fanOut.withRange(address.range);
    let found: Found | undefined;
    for (const shard of shards) {
      const page = (await fanOut.ask(shard, (reader) => reader.getPage(query)))?.page;
      // The later shard wins a tie, since the earlier is about to delete its rows.
      if (page && !(found && knowsMore(found.page, page))) found = { page: withCodes(page), shard, query, fanOut };
    }
    if (found) return found;
    fanOut.insistOn(shards);
    if (await fanOut.hasChangedHands(address.range)) return this.#find(url);
    return address.shell && this.#find(address.shell.url);
  }
}

async function* pagesIn(fanOut: FanOut, filter: PageFilter): AsyncIterable<Page> {
  const ranges = prefixesOf(filter).map(rangeOfKey);
  const shards = ranges.length > 0 ? [...new Set(ranges.flatMap((range) => fanOut.withRange(range)))] : fanOut.shards;
  yield* mergePages(shards.map((shard) => fanOut.stream(shard, (reader) => reader.listPages(filter))));
  fanOut.insistOnAny(shards);
  await fanOut.insistOnStill((range) => ranges.length === 0 || ranges.includes(range));
}
