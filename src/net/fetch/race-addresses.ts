// Happy Eyeballs (RFC 8305 §5). Node's own version drops an attempt when it starts the next, and so never reaches a
// distant host whose other address is dead. Here every attempt stays open until one of them wins.
import type { Socket } from 'node:net';

const ATTEMPT_DELAY_MS = 250;

export type Winner = Readonly<{ socket: Socket; address: string }>;

/** How many more sockets all races together may open, beyond one each. With none left, an attempt waits. */
export type Spares = { left: number };

/** Rejects with the first address's error if all fail. Aborting closes every socket, the winner's too. */
export function raceAddresses(
  addresses: readonly string[],
  open: (address: string) => Socket,
  signal: AbortSignal,
  spares: Spares = { left: Number.POSITIVE_INFINITY },
): Promise<Winner> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const sockets: Socket[] = [];
    let failures = 0;
    let borrowed = 0;
    let settled = false;
    let timer: NodeJS.Timeout | undefined;

    const settle = (winner?: Socket): void => {
      settled = true;
      spares.left += borrowed;
      borrowed = 0;
      clearTimeout(timer);
      for (const socket of sockets) if (socket !== winner) socket.destroy();
    };
    const startBeside = (): void => {
      if (spares.left <= 0) {
        timer = setTimeout(startBeside, ATTEMPT_DELAY_MS);
        return;
      }
      spares.left--;
      borrowed++;
      startNext();
    };
    const startNext = (): void => {
      clearTimeout(timer);
      const address = addresses[sockets.length];
      if (address === undefined) return;
      const socket = open(address);
      sockets.push(socket);
      if (sockets.length < addresses.length) timer = setTimeout(startBeside, ATTEMPT_DELAY_MS);
      socket.once('connect', () => {
        settle(socket);
        resolve({ socket, address });
      });
      // This listener stays, so that an error on a socket that nobody is reading cannot end the process.
      socket.on('error', (error) => {
        if (settled) return;
        if (++failures < addresses.length) startNext();
        else {
          settle();
          reject(sockets[0]?.errored ?? error);
        }
      });
    };

    signal.addEventListener('abort', () => {
      settle();
      reject(signal.reason);
    });
    startNext();
  });
}
