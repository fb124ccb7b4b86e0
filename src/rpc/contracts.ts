// The .proto files, loaded so that their messages match the generated types.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadSync, type MethodDefinition, type PackageDefinition, type ServiceDefinition } from '@grpc/proto-loader';
import { packageFile } from '../base/package-file.js';
import type { ServiceName } from './services.js';

export type Method = MethodDefinition<object, object>;

// Room for a batch of rows with their links. A larger message fails its call.
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

/** What both ends of a connection agree on. */
export const TRANSPORT_OPTIONS = {
  'grpc.max_send_message_length': MAX_MESSAGE_BYTES,
  'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
  // A peer that vanishes sends no reset, so only an unanswered ping ends its connection.
  'grpc.keepalive_time_ms': 15_000,
  'grpc.keepalive_timeout_ms': 20_000,
  'grpc.enable_channelz': 0,
} as const;

let loaded: PackageDefinition | undefined;

export function contracts(): PackageDefinition {
  if (loaded) return loaded;
  const root = packageFile('proto');
  const files = readdirSync(join(root, 'shoal/v1')).filter((name) => name.endsWith('.proto'));
  loaded = loadSync(
    files.map((name) => `shoal/v1/${name}`),
    { includeDirs: [root], longs: Number, enums: String, defaults: true },
  );
  return loaded;
}

export const fullName = (service: ServiceName): string => `shoal.v1.${service}`;

/** A service's methods, by their names in the generated interface. */
export function methodsOf(service: ServiceName): [name: string, method: Method][] {
  const definition = contracts()[fullName(service)] as ServiceDefinition;
  return Object.entries(definition).map(([name, method]) => {
    if (method.requestStream) throw new Error(`${method.path} takes a stream. Send each batch as a call of its own.`);
    return [
      name.charAt(0).toLowerCase() + name.slice(1),
      {
        ...method,
        requestDeserialize: (bytes) => withoutNulls(method.requestDeserialize(bytes)),
        responseDeserialize: (bytes) => withoutNulls(method.responseDeserialize(bytes)),
      },
    ];
  });
}

/** The loader gives `null` for an absent message field, where the generated types promise `undefined`. */
function withoutNulls(message: object): object {
  const fields = message as Record<string, unknown>;
  for (const name of Object.keys(fields)) {
    const value = fields[name];
    if (value === null) delete fields[name];
    else if (typeof value === 'object' && !ArrayBuffer.isView(value)) withoutNulls(value);
  }
  return message;
}
