// An error crosses the wire twice: as a gRPC status for any client, and as trailers from which ours rebuilds it.
import { Metadata, type StatusObject, status } from '@grpc/grpc-js';
import { messageOf, ShoalError } from '../base/errors.js';

const CODE_TRAILER = 'shoal-code';
const BLAME_TRAILER = 'shoal-blame';
// The message travels percent-encoded in a header, and a peer drops a call whose headers are too long.
const MAX_MESSAGE_BYTES = 4096;

export function toStatus(error: unknown): StatusObject {
  const details = Buffer.from(messageOf(error)).toString('utf8', 0, MAX_MESSAGE_BYTES);
  const metadata = new Metadata();
  if (!(error instanceof ShoalError)) return { code: status.UNKNOWN, details, metadata };
  metadata.set(CODE_TRAILER, error.code);
  metadata.set(BLAME_TRAILER, error.blame);
  return { code: error.blame === 'input' ? status.INVALID_ARGUMENT : status.FAILED_PRECONDITION, details, metadata };
}

export function fromStatus(cause: StatusObject, address: string): ShoalError {
  const { code, details, metadata } = cause;
  const [shoalCode] = metadata.get(CODE_TRAILER);
  if (shoalCode !== undefined) {
    return new ShoalError(String(shoalCode), metadata.get(BLAME_TRAILER)[0] === 'input' ? 'input' : 'halted', details);
  }
  if (code === status.UNAUTHENTICATED) {
    const message = `${address} refused the token. Set SHOAL_TOKEN to the content of the file "token" in that crawl's directory.`;
    return new ShoalError('UNAUTHENTICATED', 'input', message, { cause });
  }
  if (code === status.DEADLINE_EXCEEDED) return unreachable(address, 'it did not answer in time', cause);
  if (code === status.UNAVAILABLE || code === status.CANCELLED || (code === status.INTERNAL && isReset(details))) {
    const why = details.replace(/^No connection established. Last error: |\.? Resolution note:.*/gs, '');
    return unreachable(address, why, cause);
  }
  const remedy =
    code === status.UNIMPLEMENTED
      ? 'Check that it is the right node, and runs the same version of shoal.'
      : "See that node's log.";
  return new ShoalError('RPC_FAILED', 'halted', `A call to ${address} failed (${details}). ${remedy}`, { cause });
}

export function unreachable(address: string, why: string, cause?: unknown): ShoalError {
  const message = `${address} cannot be reached (${why.trim()}). Check that shoal is running there, and that both ends use TLS or neither does.`;
  return new ShoalError('UNREACHABLE', 'halted', message, { cause });
}

// grpc-js gives a connection that broke in mid-call the same code as a message that it could not decode.
const isReset = (details: string): boolean => /RST_STREAM|Write error/.test(details);
