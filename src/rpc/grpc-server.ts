// Puts objects with the generated interfaces behind gRPC. It is given its connections, and listens on nothing.
import type { Socket } from 'node:net';
import {
  type handleServerStreamingCall,
  type handleUnaryCall,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptor,
  type ServerWritableStream,
  status,
} from '@grpc/grpc-js';
import { HealthImplementation } from 'grpc-health-check';
import { fullName, methodsOf, TRANSPORT_OPTIONS } from './contracts.js';
import { reflectionOf } from './reflection.js';
import type { ServeOptions, ServiceName } from './services.js';
import { bearer, isSameSecret } from './token.js';
import { toStatus } from './wire-errors.js';

export type GrpcServer = { accept(socket: Socket): void; close(): void };

type Implementation = Record<string, (request: object) => unknown>;

export function createGrpcServer({ token, tls, services }: ServeOptions): GrpcServer {
  const server = new Server({ ...TRANSPORT_OPTIONS, interceptors: [requireHeader(bearer(token))] });
  const names = (Object.keys(services) as ServiceName[]).filter((name) => services[name]);
  for (const name of names) addService(server, name, services[name] as unknown as Implementation);

  const served = names.map(fullName);
  // The empty name stands for the server as a whole.
  new HealthImplementation(Object.fromEntries(['', ...served].map((name) => [name, 'SERVING']))).addToServer(server);
  reflectionOf(served).addToServer(server);

  const injector = server.createConnectionInjector(credentialsFor(tls));
  return { accept: injector.injectConnection, close: () => server.forceShutdown() };
}

function credentialsFor(tls: ServeOptions['tls']): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  return ServerCredentials.createSsl(null, [{ cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) }]);
}

/** An interceptor sees every call of every service, and a call that it does not pass on is never read. */
function requireHeader(expected: string): ServerInterceptor {
  return (_method, call) =>
    new ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, passOn) {
            if (isSameSecret(String(metadata.get('authorization')[0] ?? ''), expected)) return passOn(metadata);
            const details = "Send the header `authorization: Bearer TOKEN`, with the crawl's token.";
            call.sendStatus({ code: status.UNAUTHENTICATED, details });
          },
        }),
    });
}

function addService(server: Server, service: ServiceName, implementation: Implementation): void {
  const methods = methodsOf(service);
  const handlers = methods.map(([name, method]) => {
    const invoke = (request: object): unknown => {
      if (!implementation[name]) throw new Error(`${method.path} has no implementation`);
      return implementation[name](request);
    };
    return [name, method.responseStream ? streaming(invoke) : unary(invoke)];
  });
  server.addService(Object.fromEntries(methods), Object.fromEntries(handlers));
}

function unary(invoke: (request: object) => unknown): handleUnaryCall<object, unknown> {
  return async (call, reply) => {
    try {
      reply(null, await invoke(call.request));
    } catch (error) {
      reply(toStatus(error));
    }
  };
}

function streaming(invoke: (request: object) => unknown): handleServerStreamingCall<object, object> {
  return async (call) => {
    try {
      for await (const message of invoke(call.request) as AsyncIterable<object>) {
        if (!call.destroyed) await send(call, message);
        if (call.destroyed) return;
      }
      call.end();
    } catch (error) {
      call.emit('error', toStatus(error));
    }
  };
}

/** Resolves once HTTP/2's flow control has let the message out, or the client has gone. */
function send(call: ServerWritableStream<object, object>, message: object): Promise<void> {
  return new Promise((resolve) => {
    call.once('close', resolve);
    call.write(message, () => {
      call.off('close', resolve);
      resolve();
    });
  });
}
