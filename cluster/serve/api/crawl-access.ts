// The server's way to a crawl, which may start, end or be replaced while the server runs.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { serial } from '../../../src/base/serial.js';
import type { Client } from '../../client/client.js';
import { type CrawlLocation, openClient } from '../../client/open.js';
import { Directory } from '../../directory/directory.js';
import { lacking, noSuchCrawl } from './problem.js';

// A dashboard should hear of an outage, not sit through it.
const OUTAGE_MS = 3000;
// A crawl can start and end within one question, but not for ever.
const MAX_TRIES = 3;
// A server has many crawls, and the stores of those that nobody reads are closed.
const IDLE_MS = 10 * 60_000;
// How long closing waits for the questions under way.
const GRACE_MS = 3000;

/** `stopLimit` is the value of the setting that stopped it. */
export type Glance = Readonly<{ status: Status; isPaused: boolean; stopLimit?: string }>;
type Shared = { generation: string; client: Promise<Client>; users: number };

/** Where the directory's crawl or cluster takes calls, if one is running. */
export function runningIn(directory: Directory): string | undefined {
  const endpoint = directory.readEndpoint();
  return endpoint && `${endpoint.pid} ${endpoint.catalog}`;
}

/** A list of crawls opens their stores one at a time. */
const inTurn = serial();

export class CrawlAccess {
  #shared?: Shared;
  #glanced?: Readonly<{ generation: string; glance: Promise<Glance> }>;
  #idle?: NodeJS.Timeout;
  #isClosed = false;
  /** For each client that is open, a promise that it has been closed, and what fulfils that. */
  readonly #open = new Map<Shared, { closed: Promise<void>; onClosed(): void }>();

  constructor(private readonly where: CrawlLocation) {}

  /** Resolves once the clients that are open now have been closed. */
  get unused(): Promise<unknown> {
    return Promise.all([...this.#open.values()].map(({ closed }) => closed));
  }

  async isRunning(): Promise<boolean> {
    return !('dir' in this.where) || runningIn(await Directory.open(this.where.dir)) !== undefined;
  }

  /** The status. That of an idle directory is remembered until it changes, and leaves no store open. */
  async glance(): Promise<Glance> {
    const generation = await this.#generation();
    if (await this.isRunning()) return this.read((client) => this.#glanceAt(client));
    if (this.#glanced?.generation === generation) return this.#glanced.glance;
    const glance: Promise<Glance> = inTurn(async () => {
      const client = await openClient(this.where, undefined, OUTAGE_MS);
      return this.#glanceAt(client).finally(() => client.close());
    }).catch((error: unknown) => {
      if (this.#glanced?.glance === glance) this.#glanced = undefined;
      // It may have started meanwhile.
      return this.#generation().then((now) => (now === generation ? Promise.reject(error) : this.glance()));
    });
    this.#glanced = { generation, glance };
    return glance;
  }

  /** Asks again where the crawl started or ended under the question. `missing` gathers the shards that gave no answer. */
  async read<Answer>(question: (client: Client, missing: ReadonlySet<string>) => Promise<Answer>): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      const shared = this.#share(await this.#generation());
      const isFinal = async (): Promise<boolean> =>
        tries === MAX_TRIES || (await this.#generation()) === shared.generation;
      const missing = new Set<string>();
      try {
        const client = (await shared.client).withListeners((shardId) => missing.add(shardId));
        const answer = await question(client, missing);
        if (missing.size === 0 || (await isFinal())) return answer;
      } catch (error) {
        if (await isFinal()) throw error;
      } finally {
        shared.users--;
        void this.#closeIfUnused(shared);
      }
    }
  }

  /** For an answer that is sent as it is made, and so cannot be asked for again. It fails where a shard gives no answer. */
  async *stream<Part>(question: (client: Client) => AsyncIterable<Part>): AsyncIterable<Part> {
    const shared = this.#share(await this.#generation());
    const missing = new Set<string>();
    const insistOnWhole = (): void => {
      if (this.#isClosed) throw noSuchCrawl();
      if (missing.size > 0) throw lacking(missing);
    };
    try {
      for await (const part of question((await shared.client).withListeners((shardId) => missing.add(shardId)))) {
        insistOnWhole();
        yield part;
      }
      insistOnWhole();
    } finally {
      shared.users--;
      void this.#closeIfUnused(shared);
    }
  }

  /** On a client of its own: where nothing runs, that holds the directory's lock until it is closed. */
  async write<Answer>(change: (client: Client) => Promise<Answer>): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      const client = await openClient(this.where, undefined, OUTAGE_MS);
      const generation = await this.#generation();
      try {
        return await change(client);
      } catch (error) {
        if (tries === MAX_TRIES || !client.live || (await this.#generation()) === generation) throw error;
      } finally {
        await client.close();
      }
    }
  }

  /** For good. A question that outlasts the grace keeps its client until it ends: see `unused`. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#idle);
    await this.#letGo();
    await Promise.race([this.unused, sleep(GRACE_MS, undefined, { ref: false })]);
  }

  async #glanceAt(client: Client): Promise<Glance> {
    const status = await client.status();
    const { stopReason } = status;
    if (stopReason === undefined) return { status, isPaused: status.state === 'paused' };
    const limit = (await client.settings()).find(({ name }) => name === stopReason)?.value;
    const stored = 'dir' in this.where ? await (await Directory.open(this.where.dir)).catalogStore().load() : undefined;
    const isLimit = /^m(ax|in)-/.test(stopReason) && limit !== undefined && limit !== null;
    return { status, isPaused: stored?.state.paused === true, stopLimit: isLimit ? String(limit) : undefined };
  }

  #letGo(): Promise<void> {
    const shared = this.#shared;
    this.#shared = undefined;
    return this.#closeIfUnused(shared);
  }

  /** Changes whenever a client that was opened earlier would be out of date. An idle directory is read as a snapshot. */
  async #generation(): Promise<string> {
    if (!('dir' in this.where)) return 'remote';
    const directory = await Directory.open(this.where.dir);
    const running = runningIn(directory);
    if (running) return running;
    return [
      directory.crawlId,
      (await directory.catalogStore().load())?.revision,
      statSync(directory.path).mtimeMs,
    ].join();
  }

  #share(generation: string): Shared {
    if (this.#isClosed) throw noSuchCrawl();
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#letGo(), IDLE_MS).unref();
    if (this.#shared?.generation !== generation) {
      void this.#letGo();
      const opened = { generation, client: openClient(this.where, undefined, OUTAGE_MS), users: 0 };
      opened.client.catch(() => (this.#shared === opened ? this.#letGo() : undefined));
      this.#shared = opened;
      let onClosed = (): void => {};
      const closed = new Promise<void>((resolve) => {
        onClosed = resolve;
      });
      this.#open.set(opened, { closed, onClosed });
    }
    this.#shared.users++;
    return this.#shared;
  }

  async #closeIfUnused(shared: Shared | undefined): Promise<void> {
    if (!shared || shared === this.#shared || shared.users > 0) return;
    // Whoever used it has heard why it did not open.
    await shared.client.then((client) => client.close()).catch(() => {});
    this.#open.get(shared)?.onClosed();
    this.#open.delete(shared);
  }
}
