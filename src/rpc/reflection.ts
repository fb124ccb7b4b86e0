// gRPC's reflection service, so that grpcurl needs no .proto files.
//
// The loader's descriptors leave the suffix `Entry` off the type behind each map field, and Go's protobuf library,
// which grpcurl uses, rejects the whole file for it. So they are mended before they are served.
import { loadSync, type MessageTypeDefinition, type PackageDefinition } from '@grpc/proto-loader';
import { ReflectionService } from '@grpc/reflection';
import { protoPath as healthProtoPath } from 'grpc-health-check';
import { contracts } from './contracts.js';

type MessageDescriptor = {
  name: string;
  field?: { typeName?: string }[];
  nestedType?: MessageDescriptor[];
  options?: { mapEntry?: boolean };
};
type FileDescriptor = { messageType?: MessageDescriptor[] };
type Codec = MessageTypeDefinition<FileDescriptor, FileDescriptor>;

/** `services` are the full names of those that are served, beside health. */
export function reflectionOf(services: readonly string[]): ReflectionService {
  const codec = loadSync('google/protobuf/descriptor.proto')['google.protobuf.FileDescriptorProto'] as Codec;
  const described = { ...mended(contracts(), codec), ...mended(loadSync(healthProtoPath), codec) };
  return new ReflectionService(described, { services: [...services, 'grpc.health.v1.Health'] });
}

/** Every type in a package carries the descriptors of all its files, so one type stands for the package. */
function mended(definitions: PackageDefinition, codec: Codec): PackageDefinition {
  for (const [name, type] of Object.entries(definitions)) {
    if (!Array.isArray(type.fileDescriptorProtos)) continue;
    const fileDescriptorProtos = type.fileDescriptorProtos.map((bytes) => {
      const file = codec.deserialize(bytes);
      file.messageType?.forEach(renameMapEntries);
      return codec.serialize(file);
    });
    return { [name]: { ...(type as Codec), fileDescriptorProtos } };
  }
  return {};
}

function renameMapEntries({ field: fields = [], nestedType = [] }: MessageDescriptor): void {
  for (const nested of nestedType) {
    renameMapEntries(nested);
    if (!nested.options?.mapEntry || nested.name.endsWith('Entry')) continue;
    for (const field of fields) if (field.typeName === nested.name) field.typeName += 'Entry';
    nested.name += 'Entry';
  }
}
