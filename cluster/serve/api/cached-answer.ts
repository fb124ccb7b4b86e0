// The result of a pass over the whole crawl, kept until the crawl has moved on. Callers share one pass.
import type { Client } from '../../client/client.js';
import { nextPassAtMs } from '../../client/rest.js';

type Kept<Value> = { source: Client['catalog']; stamp: string; value: Promise<Value>; restsUntilMs: number };

export class CachedAnswer<Value> {
  #kept?: Kept<Value>;

  constructor(private readonly compute: (client: Client) => Promise<Value>) {}

  /** The last result however old, so that the pages of one list fit together. */
  last(client: Client): Promise<Value> {
    return this.#kept?.value ?? this.current(client);
  }

  async current(client: Client): Promise<Value> {
    const { state, byOutcome, byStatus, bytes, rechecks, shards } = await client.status();
    const stamp = JSON.stringify([state, byOutcome, byStatus, bytes, rechecks, shards.map((shard) => shard.state)]);
    const old = this.#kept?.source === client.catalog ? this.#kept : undefined;
    if (old && (old.stamp === stamp || (state === 'running' && performance.now() < old.restsUntilMs))) return old.value;
    const startedMs = performance.now();
    const kept = { source: client.catalog, stamp, value: this.compute(client), restsUntilMs: Number.POSITIVE_INFINITY };
    this.#kept = kept;
    try {
      return await kept.value;
    } catch (error) {
      if (this.#kept === kept) this.#kept = undefined;
      throw error;
    } finally {
      kept.restsUntilMs = nextPassAtMs(startedMs, performance.now());
    }
  }
}
