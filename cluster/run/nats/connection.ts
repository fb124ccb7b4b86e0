// A node's connection to NATS. It waits for a server that is not there yet, and never gives up on one that has gone.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectionOptions, connect, ErrorCode, Events, type NatsConnection } from 'nats';
import { codeOf, messageOf, ShoalError } from '../../../src/base/errors.js';
import type { Log } from '../log.js';

export type NatsOptions = Readonly<{
  /** HOST:PORT of each server. */
  servers: readonly string[];
  token: string;
  /** Insists on TLS. `ca` is PEM, and replaces the built-in certificates. */
  tls?: Readonly<{ ca?: string }>;
}>;

const RETRY_MS = 200;
// A server that vanishes sends no reset. Two unanswered pings move the node on to another.
const PING_MS = 2000;

/** Rejects where the token is refused, or once `signal` aborts. */
export async function connectNats(options: NatsOptions, log: Log, signal: AbortSignal): Promise<NatsConnection> {
  let lastFault: string | undefined;
  for (;;) {
    try {
      const connection = await connect(settingsOf(options));
      void logChanges(connection, log);
      return connection;
    } catch (error) {
      if (codeOf(error) === ErrorCode.AuthorizationViolation) throw refused(options);
      const fault = messageOf(error);
      if (fault !== lastFault) log('warn', 'NATS cannot be reached; trying on', { servers: options.servers, fault });
      lastFault = fault;
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}

/**
 * `undefined` where `signal` aborts first. `stopping` resolves when it aborts later, and rejects once the connection has
 * closed for good, as it does when a restarted server has another token.
 */
export async function joinNats(options: NatsOptions, log: Log, signal: AbortSignal) {
  const nats = await connectNats(options, log, signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!nats) return undefined;
  const closed = nats.closed().then((error) => {
    const message = `NATS has ended the connection (${messageOf(error ?? 'closed')}). Check its log and its token.`;
    throw new ShoalError('NATS_CLOSED', 'halted', message);
  });
  const stopping = Promise.race([signal.aborted || once(signal, 'abort'), closed]).then(() => {});
  stopping.catch(() => {});
  return { nats, stopping };
}

function settingsOf({ servers, token, tls }: NatsOptions): ConnectionOptions {
  return {
    servers: [...servers],
    token,
    ...(tls && { tls }),
    name: 'shoal',
    maxReconnectAttempts: -1,
    reconnectTimeWait: RETRY_MS,
    pingInterval: PING_MS,
    timeout: 5000,
    // The token goes only to servers that the operator has named.
    ignoreClusterUpdates: true,
    noAsyncTraces: true,
  };
}

async function logChanges(connection: NatsConnection, log: Log): Promise<void> {
  for await (const { type, data } of connection.status()) {
    if (type === Events.Disconnect) log('warn', 'NATS is gone', { server: data });
    if (type === Events.Reconnect) log('info', 'NATS is back', { server: data });
  }
}

function refused({ servers }: NatsOptions): ShoalError {
  const message = `NATS at ${servers.join(', ')} refused the token. Give every node the server's token, in SHOAL_TOKEN or --token-file.`;
  return new ShoalError('UNAUTHENTICATED', 'input', message);
}
