// The result of a pass over the whole crawl, kept until the crawl has moved on. Callers share one pass.
import type { Client } from '../../client/client.js';
import { nextPassAtMs } from '../../client/rest.js';

type Kept<Value> = { stamp: string; value: Promise<Value>; restsUntilMs: number };

export class CachedAnswer<Value> {
  /** By the client's connection, so each crawl has its own, which goes when that is closed. */
  readonly #kept = new WeakMap<Client['catalog'], Kept<Value>>();

  constructor(private readonly compute: (client: Client) => Promise<Value>) {}

  /** The last result however old, so that the pages of one list fit together. */
  last(client: Client): Promise<Value> {
    return this.#kept.get(client.catalog)?.value ?? this.current(client);
  }

  async current(client: Client): Promise<Value> {
    const { state, byOutcome, byStatus, bytes, rechecks, shards } = await client.status();
    const stamp = JSON.stringify([state, byOutcome, byStatus, bytes, rechecks, shards.map((shard) => shard.state)]);
    const old = this.#kept.get(client.catalog);
    if (old && (old.stamp === stamp || (state === 'running' && performance.now() < old.restsUntilMs))) return old.value;
    const startedMs = performance.now();
    const kept = { stamp, value: this.compute(client), restsUntilMs: Number.POSITIVE_INFINITY };
    this.#kept.set(client.catalog, kept);
    try {
      return await kept.value;
    } catch (error) {
      if (this.#kept.get(client.catalog) === kept) this.#kept.delete(client.catalog);
      throw error;
    } finally {
      kept.restsUntilMs = nextPassAtMs(startedMs, performance.now());
    }
  }
}
