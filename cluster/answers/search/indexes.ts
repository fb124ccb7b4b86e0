// The shards' indexes, as one question sees them. One that is missing is reported, and left out.
import { createHash } from 'node:crypto';
import type { ShardPlace } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Search } from '../../../proto/generated/shoal/v1/search.js';
import type { Client } from '../../client/client.js';
import type { FanOut } from '../../client/fan-out.js';

type Freshness = Readonly<{ crawlVersion: string; isCurrent: boolean; isBuilt: boolean }>;

export class Indexes {
  constructor(
    readonly client: Client,
    readonly fanOut: FanOut,
  ) {}

  ask<Reply>(shard: ShardPlace, question: (index: Search) => Promise<Reply>): Promise<Reply | undefined> {
    return this.fanOut.ask(shard, () => question(this.client.index(shard)));
  }

  /** The replies of the shards that are there. Throws if none is. */
  async askAll<Reply>(question: (index: Search, shard: ShardPlace) => Promise<Reply>): Promise<Reply[]> {
    const { shards } = this.fanOut;
    const replies = await Promise.all(shards.map((shard) => this.ask(shard, (index) => question(index, shard))));
    this.fanOut.insistOnAny(shards);
    return replies.filter((reply) => reply !== undefined);
  }

  /** A change on any shard outdates every index, since it can change anchor text and rank anywhere. */
  async freshness(): Promise<Freshness> {
    const states = await this.askAll((index) => index.getIndexState({}));
    const hash = createHash('sha1').update(this.fanOut.holders.join());
    const crawlVersion = hash.update(states.map((state) => state.storeVersion).join()).digest('base64url');
    return {
      crawlVersion,
      isCurrent: states.every((state) => state.crawlVersion === crawlVersion),
      isBuilt: states.some((state) => state.crawlVersion !== ''),
    };
  }
}
