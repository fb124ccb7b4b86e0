// A running crawl, over gRPC. Every call to the catalog may be made twice, so one that meets a restart is made again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../proto/generated/shoal/v1/catalog.js';
import { codeOf } from '../../src/base/errors.js';
import { type ClientOptions, RpcClients } from '../../src/rpc/client.js';
import type { Connection } from './connection.js';

export type RetryPolicy = Readonly<{
  /** How long a call is tried again. */
  outageMs: number;
  /** Where the catalog is expected back, or `undefined` where it is not. */
  comesBackAt(hasAnswered: boolean): string | undefined;
}>;

const RETRY_MS = 200;

/** `address` is the catalog's HOST:PORT. Nothing is sent until the first call. */
export function connectRemote(address: string, options: ClientOptions, retry?: RetryPolicy): Connection {
  const clients = new RpcClients(options);
  let current = address;
  let hasAnswered = false;
  let isClosed = false;

  async function call(name: keyof Catalog, request: never): Promise<unknown> {
    const startedMs = performance.now();
    for (; ; await sleep(RETRY_MS)) {
      try {
        const reply = await clients.service('Catalog', current)[name](request);
        hasAnswered = true;
        return reply;
      } catch (error) {
        if (!retry || isClosed || codeOf(error) !== 'UNREACHABLE') throw error;
        const next = retry.comesBackAt(hasAnswered);
        if (next === undefined || performance.now() - startedMs >= retry.outageMs) throw error;
        current = next;
      }
    }
  }

  const names = Object.keys(clients.service('Catalog', address)) as (keyof Catalog)[];
  return {
    live: true,
    shard: (shard) => clients.service('Shard', shard.address),
    catalog: Object.fromEntries(names.map((name) => [name, (request: never) => call(name, request)])) as never,
    reader: (shard) => clients.service('Reader', shard.address),
    index: (shard) => clients.service('Search', shard.address),
    tables: (shard) => clients.service('ShardTables', shard.address),
    async close() {
      isClosed = true;
      clients.close();
    },
  };
}
