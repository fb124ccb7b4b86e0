import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, ShoalError } from '../../../src/base/errors.js';
import { joinHostPort, splitHostPort } from '../../../src/base/host-port.js';

export type Listening = Readonly<{ address: string; close(): Promise<void> }>;

/** `flag` is where the user chooses another address. */
export async function listenOn(server: Server, listen: string, flag: string): Promise<Listening> {
  const { host, port } = splitHostPort(listen);
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be listened on (${codeOf(error)})`;
    throw new ShoalError('CANNOT_LISTEN', 'halted', `${listen} ${cause}. Choose another with ${flag} HOST:PORT.`);
  });
  return {
    address: joinHostPort(host, (server.address() as AddressInfo).port),
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
