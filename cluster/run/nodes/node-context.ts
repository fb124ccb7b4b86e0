// What every node has, whatever its job: a port to be called on, clients to call with, and NATS.
import type { NatsConnection } from 'nats';
import { joinHostPort, splitHostPort } from '../../../src/base/host-port.js';
import { RpcClients } from '../../../src/rpc/client.js';
import { serve } from '../../../src/rpc/server.js';
import type { Services } from '../../../src/rpc/services.js';
import type { Log } from '../log.js';
import { joinNats, type NatsOptions } from '../nats/connection.js';
import type { HealthCheck } from './health.js';

export type NodeOptions = Readonly<{
  dir: string;
  token: string;
  nats: NatsOptions;
  listen: string;
  /** Where others reach it. Port 0 stands for the one that it listens on. */
  advertise: string;
  /** PEM. A cluster's nodes all use TLS, or none does. */
  tls?: Readonly<{ cert: string; key: string; ca: string }>;
  log: Log;
  /** Asks for a clean stop. */
  signal: AbortSignal;
  /** Gives /healthz and /metrics their source. */
  reportHealth(ask: HealthCheck): void;
}>;

export type NodeContext = Readonly<{
  nats: NatsConnection;
  clients: RpcClients;
  /** Resolves when the node is asked to stop, and rejects when NATS has turned it away for good. */
  stopping: Promise<void>;
  /** Gives the address to advertise. */
  serve(services: Partial<Services>): Promise<string>;
}>;

export async function withNodeContext(
  options: NodeOptions,
  work: (context: NodeContext) => Promise<void>,
): Promise<void> {
  const { token, tls, listen, log, signal } = options;
  const joined = await joinNats(options.nats, log, signal);
  if (!joined) return;
  const clients = new RpcClients({ token, ca: tls?.ca });
  const servers: { close(): Promise<void> }[] = [];

  async function listenWith(services: Partial<Services>): Promise<string> {
    const server = await serve({ listen, token, tls: tls && { cert: tls.cert, key: tls.key }, services });
    servers.push(server);
    const { host, port } = splitHostPort(options.advertise);
    const address = joinHostPort(host, port || splitHostPort(server.address).port);
    log('info', 'Listening', { listen: server.address, address, tls: tls !== undefined });
    return address;
  }

  try {
    await work({ ...joined, clients, serve: listenWith });
  } finally {
    clients.close();
    await Promise.all([...servers.map((server) => server.close()), joined.nats.close()]);
  }
}
