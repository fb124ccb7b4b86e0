// The server's way to a crawl, which may start, end or be replaced while the server runs.
import { statSync } from 'node:fs';
import type { Client } from '../../client/client.js';
import { type CrawlLocation, openClient } from '../../client/open.js';
import { Directory } from '../../directory/directory.js';

// A dashboard should hear of an outage, not sit through it.
const OUTAGE_MS = 3000;
// A crawl can start and end within one question, but not for ever.
const MAX_TRIES = 3;

type Shared = { generation: string; client: Promise<Client>; users: number };

/** Where the directory's crawl or cluster takes calls, if one is running. */
export function runningIn(directory: Directory): string | undefined {
  const endpoint = directory.readEndpoint();
  return endpoint && `${endpoint.pid} ${endpoint.catalog}`;
}

export class CrawlAccess {
  #shared?: Shared;

  constructor(private readonly where: CrawlLocation) {}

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

  /** For an answer that is sent as it is made, and so cannot be asked for again. */
  async *stream<Part>(question: (client: Client) => AsyncIterable<Part>): AsyncIterable<Part> {
    const shared = this.#share(await this.#generation());
    try {
      yield* question(await shared.client);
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

  close(): Promise<void> {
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
    if (this.#shared?.generation !== generation) {
      void this.close();
      const opened = { generation, client: openClient(this.where, undefined, OUTAGE_MS), users: 0 };
      opened.client.catch(() => (this.#shared === opened ? this.close() : undefined));
      this.#shared = opened;
    }
    this.#shared.users++;
    return this.#shared;
  }

  async #closeIfUnused(shared: Shared | undefined): Promise<void> {
    if (!shared || shared === this.#shared || shared.users > 0) return;
    // Whoever used it has heard why it did not open.
    await shared.client.then((client) => client.close()).catch(() => {});
  }
}
