import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { codeOf } from '../../../src/base/errors.js';

// Below the ports that the system hands out, so that no connection takes one while its server restarts.
const PORTS = { from: 20_000, to: 32_768 } as const;
const MAX_TRIES = 100;

/** HOST:PORT on loopback, where nothing listens now. */
export async function freeAddress(): Promise<string> {
  for (let tries = 1; ; tries++) {
    const port = randomInt(PORTS.from, PORTS.to);
    const server = createServer();
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      await once(server.close(), 'close');
      return `127.0.0.1:${port}`;
    } catch (error) {
      if (codeOf(error) !== 'EADDRINUSE' || tries === MAX_TRIES) throw error;
    }
  }
}
