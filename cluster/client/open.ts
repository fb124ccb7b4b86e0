// Finds the way to a crawl: its catalog where one is running, and else its directory.
import { codeOf } from '../../src/errors.js';
import type { ClientOptions } from '../../src/rpc/client.js';
import { Directory } from '../directory/directory.js';
import { Client } from './client.js';
import type { Connection } from './connection.js';
import type { OnMissing } from './survey.js';

export type Whereabouts = Readonly<{ dir: string } | ({ catalog: string } & ClientOptions)>;

export async function openClient(where: Whereabouts, onMissing?: OnMissing): Promise<Client> {
  const connection = 'dir' in where ? await connectToDirectory(where.dir) : await connectTo(where.catalog, where);
  return new Client(connection, onMissing);
}

async function connectToDirectory(dir: string): Promise<Connection> {
  const directory = await Directory.open(dir);
  const endpoint = directory.readEndpoint();
  if (endpoint && isRunning(endpoint.pid)) {
    const connection = await connectTo(endpoint.catalog, { token: directory.token(), ca: endpoint.ca });
    // A cluster's catalog may be restarting. Its stores are still being written, and are no way round it.
    if (endpoint.kind === 'cluster') return connection;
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

async function connectTo(address: string, options: ClientOptions): Promise<Connection> {
  return (await import('./remote.js')).connectRemote(address, options);
}

/** A process that is killed leaves its endpoint behind, and the token must not go to whoever has the port now. */
function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
