// One page of a crawl's hosts, in the order of their rows.
import type { Host } from '../../../proto/generated/shoal/v1/reader.js';
import { hostSortKey } from '../../../shards/reader/hosts.js';
import type { Client } from '../../client/client.js';
import { type Paged, pageByKey, type Window } from './paging.js';

export async function pageOfHosts(client: Client, { after, limit }: Window): Promise<Paged<Host>> {
  const fanOut = await client.fanOut();
  const query = { timeoutMs: (await client.catalog.getSettings({})).timeoutMs, after };
  // While a range moves, two shards may have a row of one host.
  const byKey = new Map<string, Host>();
  for (const shard of fanOut.shards) {
    let count = 0;
    for await (const { hosts } of fanOut.stream(shard, (reader) => reader.listHosts(query))) {
      for (const host of hosts) byKey.set(hostSortKey(host.host), host);
      count += hosts.length;
      if (count > limit) break;
    }
  }
  fanOut.insistOnAny(fanOut.shards);
  const sorted = [...byKey.keys()].sort().map((key) => byKey.get(key) as Host);
  return pageByKey(sorted, limit, ({ host }) => hostSortKey(host));
}
