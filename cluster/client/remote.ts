import { type ClientOptions, RpcClients } from '../../src/rpc/client.js';
import type { Connection } from './connection.js';

/** A running crawl, by its catalog's HOST:PORT. Nothing is sent until the first call. */
export function connectRemote(address: string, options: ClientOptions): Connection {
  const clients = new RpcClients(options);
  return {
    live: true,
    catalog: clients.catalog(address),
    reader: (shard) => clients.reader(shard.address),
    close: async () => clients.close(),
  };
}
