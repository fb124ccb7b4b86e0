// Loading gRPC takes longer than a small crawl does, and most crawls are never asked anything. So the port is opened
// with node:net alone, and gRPC is loaded when the first client connects.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { codeOf, messageOf, ShoalError } from '../base/errors.js';
import { joinHostPort, splitHostPort } from '../base/host-port.js';
import type { GrpcServer } from './grpc-server.js';
import type { RpcServer, ServeOptions } from './services.js';
import { bearer } from './token.js';

// Far more than a cluster's nodes and clients. Past it a connection is closed at once, and the crawl keeps its files.
const MAX_CONNECTIONS = 1024;

/** It serves gRPC's standard health and reflection too, behind the same token. */
export async function serve(options: ServeOptions): Promise<RpcServer> {
  const { host, port } = splitHostPort(options.listen);
  await checkSecrets(options);
  const sockets = new Set<Socket>();
  const start = async () => (await import('./grpc-server.js')).createGrpcServer(options);
  let grpc: Promise<GrpcServer | undefined> | undefined;

  const listener = createServer({ pauseOnConnect: true, noDelay: true }, async (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    socket.on('error', () => socket.destroy());
    grpc ??= start().catch((error: unknown) => {
      // The crawl is worth more than the answer, so it goes on.
      process.emitWarning(`shoal cannot answer calls: ${messageOf(error)}`);
      return undefined;
    });
    const server = await grpc;
    if (!server || socket.destroyed) return void socket.destroy();
    server.accept(socket);
    socket.resume();
  });
  listener.maxConnections = MAX_CONNECTIONS;
  await once(listener.listen(port, host), 'listening').catch((error: unknown) => {
    throw cannotListen(options.listen, error);
  });
  // A failure to accept one connection, as when descriptors run out, is for its client to retry.
  listener.on('error', () => {});

  return {
    address: joinHostPort(host, (listener.address() as AddressInfo).port),
    async close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
      (await grpc)?.close();
    },
  };
}

/** Fails now on what would otherwise fail at the first connection. */
async function checkSecrets({ token, tls }: ServeOptions): Promise<void> {
  bearer(token);
  if (!tls) return;
  const { createSecureContext } = await import('node:tls');
  try {
    if (!tls.cert || !tls.key) throw new Error('one is empty');
    createSecureContext(tls);
  } catch (cause) {
    const message = `The TLS certificate and key cannot be used (${messageOf(cause)}). Give a PEM certificate and its own key, unencrypted.`;
    throw new ShoalError('BAD_CERTIFICATE', 'input', message, { cause });
  }
}

function cannotListen(address: string, cause: unknown): ShoalError {
  const remedy =
    codeOf(cause) === 'EADDRINUSE'
      ? 'Stop what is using the port, or choose another with --listen.'
      : 'Give --listen an address of this machine, and a port that you may use.';
  const message = `shoal cannot listen on ${address} (${messageOf(cause)}). ${remedy}`;
  return new ShoalError('CANNOT_LISTEN', 'input', message, { cause });
}
