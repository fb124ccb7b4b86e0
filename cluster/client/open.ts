// Finds the way to a crawl: its catalog where one is running, and else its directory.
import { codeOf } from '../../src/base/errors.js';
import type { ClientOptions } from '../../src/rpc/client.js';
import { Directory } from '../directory/directory.js';
import { Client } from './client.js';
import type { Connection } from './connection.js';
import type { OnMissing } from './fan-out.js';
import type { RetryPolicy } from './remote.js';

export type CrawlLocation = Readonly<{ dir: string } | ({ catalog: string } & ClientOptions)>;

// Long enough for a supervisor to start a catalog again, and short enough to sit through without a word.
const OUTAGE_MS = 15_000;

/** A call waits up to `outageMs` for a cluster's catalog that is restarting. */
export async function openClient(where: CrawlLocation, onMissing?: OnMissing, outageMs = OUTAGE_MS): Promise<Client> {
  if ('dir' in where) return new Client(await connectToDirectory(where.dir, outageMs), onMissing);
  // An address that has never answered is more likely mistyped than restarting.
  const comesBackAt = (hasAnswered: boolean) => (hasAnswered ? where.catalog : undefined);
  return new Client(await connectTo(where.catalog, where, { outageMs, comesBackAt }), onMissing);
}

async function connectToDirectory(dir: string, outageMs: number): Promise<Connection> {
  const directory = await Directory.open(dir);
  const endpoint = directory.readEndpoint();
  if (endpoint) {
    const options = { token: directory.token(), ca: endpoint.ca };
    // A cluster's catalog may be restarting. Its stores are still being written, and are no way round it.
    if (endpoint.kind === 'cluster') {
      return connectTo(endpoint.catalog, options, { outageMs, comesBackAt: () => directory.readEndpoint()?.catalog });
    }
    const connection = await connectTo(endpoint.catalog, options);
    try {
      await connection.catalog.getSettings({});
      return connection;
    } catch (error) {
      await connection.close();
      if (codeOf(error) !== 'UNREACHABLE') throw error;
    }
  }
  return (await import('./offline.js')).connectOffline(directory);
}

async function connectTo(address: string, options: ClientOptions, retry?: RetryPolicy): Promise<Connection> {
  return (await import('./remote.js')).connectRemote(address, options, retry);
}
