// What the three ways of speaking HTTP have in common. A connection carries one request at a time.
import type { Socket } from 'node:net';
import type { ResponseHead } from '../../ports/fetcher.js';
import type { Outgoing } from './outgoing.js';
import type { Target } from './target.js';

/** About what Chrome takes. A response with a larger head fails. */
export const MAX_HEAD_BYTES = 256 * 1024;
export const HEAD_TOO_LARGE = `its headers are larger than ${MAX_HEAD_BYTES} bytes`;

/** Well past a host's default rest, so that its next request finds the connection open even on a busy shard. */
export const IDLE_TIMEOUT_MS = 45_000;

/** An open socket, and what is known of its other end. */
export type Transport = Readonly<{
  socket: Socket;
  target: Target;
  /** The site's address. Unknown through a proxy. */
  address: string | undefined;
  /** The address whose rate its requests count towards. */
  pacedAs?: string;
  /** The guard has not passed it, so only a request with `allowPrivate` may use it. */
  restricted: boolean;
}>;

/** Why a response did not reach its end. */
export type Break =
  /** `silent`: not one byte of the response had come. */
  | { kind: 'closed'; silent: boolean; cause: string }
  /** The strict parser gave up on something that the lenient one may take. */
  | { kind: 'refused' }
  | { kind: 'speaksHttp2' }
  | { kind: 'invalid'; fault: string };

/** Is given the head, then the body, then `onEnd`; or `onBreak` at any point. Interim responses are left out. */
export interface Receiver {
  onHead(head: ResponseHead): void;
  /** Gives false to pause the connection until `resume`. */
  onData(chunk: Buffer): boolean;
  onEnd(): void;
  onBreak(cause: Break): void;
}

export interface Connection {
  readonly transport: Transport;
  /** Whether it could carry another request. */
  readonly reusable: boolean;
  /** The head that `send` writes, without its secrets. */
  show(request: Outgoing): string;
  send(request: Outgoing, receiver: Receiver): void;
  resume(): void;
  /** The receiver hears nothing more. */
  destroy(): void;
}

/** The server ended the TLS handshake because HTTP/2 was not offered. */
export class Http2Required extends Error {}

/** These have no body, whatever their headers say (RFC 9112 §6.3). */
export function isBodiless(status: number): boolean {
  return status === 204 || status === 304;
}

/** Removes spaces and tabs only. `trim` would also take the byte A0, which ends many UTF-8 characters. */
export function trimBlanks(text: string): string {
  const isBlank = (at: number): boolean => text[at] === ' ' || text[at] === '\t';
  let start = 0;
  let end = text.length;
  while (isBlank(start)) start++;
  while (end > start && isBlank(end - 1)) end--;
  return text.slice(start, end);
}
