// The bus of a crawl whose catalog and shards are one process.
import type { CatalogBus, Heartbeat, HeartbeatReply, ShardBus } from '../../../src/rpc/membership.js';

export class LocalBus implements CatalogBus, ShardBus {
  #answer?: (heartbeat: Heartbeat) => Promise<HeartbeatReply | undefined>;
  readonly #listeners: (() => void)[] = [];

  onBeat(answer: (heartbeat: Heartbeat) => Promise<HeartbeatReply | undefined>): void {
    this.#answer = answer;
  }

  async beat(heartbeat: Heartbeat): Promise<HeartbeatReply | undefined> {
    return this.#answer?.(heartbeat);
  }

  onNudge(listener: () => void): void {
    this.#listeners.push(listener);
  }

  nudge(): void {
    for (const listener of this.#listeners) listener();
  }
}
