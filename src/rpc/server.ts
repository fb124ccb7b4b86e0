import { createGrpcServer } from './grpc-server.js';
import { listenFor } from './lazy-server.js';
import type { RpcServer, ServeOptions } from './services.js';

export type { RpcServer, ServeOptions };

/** For a node that is sure to be called. It serves gRPC's standard health and reflection too, behind the same token. */
export function serve(options: ServeOptions): Promise<RpcServer> {
  return listenFor(options, async () => createGrpcServer(options));
}
