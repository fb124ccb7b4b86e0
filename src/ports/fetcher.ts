// One HTTP exchange, with no policy: redirects, retries, cookies and pace are the caller's.
import type { Reason } from '../reasons/reason.js';

/** Names and values alternate, in wire order and wire spelling. Each character stands for one byte (latin1). */
export type RawHeaders = readonly string[];

export type FetchRequest = Readonly<{
  /** Absolute and without a fragment. Its path and query are sent as they are spelled. */
  url: string;
  /** Sent in order, and shown in `Exchange.requestHead`. The fetcher adds `Host` and `Accept-Encoding`. */
  headers: RawHeaders;
  /** Sent too, each replacing any header of its name, but never shown anywhere. */
  secretHeaders: RawHeaders;
  /** Makes the request a POST, which is never sent again once a server may have acted on it. */
  body?: Buffer;
  /** The deadline for the whole exchange, from DNS to the last byte. */
  timeoutMs: number;
  /** The cap on the body, both as it arrives and decoded. */
  maxBytes: number;
  /** Lets this request reach an address that is not public. */
  allowPrivate: boolean;
  /** The caller keeps the body until this resolves, so a large one counts against the fetcher's budget until then. */
  heldUntil?: Promise<void>;
}>;

export type ResponseHead = Readonly<{ httpVersion: string; status: number; statusText: string; headers: RawHeaders }>;

/** Sees the response while it arrives. If it throws, the exchange fails with `BAD_RESPONSE`. */
export interface BodySink {
  head(head: ResponseHead): void;
  /** Takes the next bytes, content coding undone, and may keep them. Returns false to stop the download. */
  write(decoded: Buffer): boolean;
  /** May be called in place of `write`, once, with the whole body. Its memory is used again as soon as this returns. */
  borrow?(decoded: Buffer): boolean;
}

export const lend = (sink: BodySink, body: Buffer): boolean =>
  sink.borrow ? sink.borrow(body) : sink.write(Buffer.from(body));

export type FailureCode =
  'DNS_FAILED' | 'CONNECT_FAILED' | 'TLS_FAILED' | 'TIMEOUT' | 'BAD_RESPONSE' | 'TOO_LARGE' | 'PRIVATE_ADDRESS';

/** `mayPass` says that asking again later could work. */
export type Failure = Readonly<{ code: FailureCode; reason: Reason; mayPass: boolean }>;

/** The values of `WARC-Truncated`. `unspecified` means that the sink stopped the download. */
export type Cut = 'length' | 'time' | 'disconnect' | 'unspecified';

export type Response = Readonly<{
  head: ResponseHead;
  /** As it arrived: chunking removed, content coding kept. */
  body: readonly Buffer[];
  decodedBytes: number;
  cut?: Cut;
  /** The message was whole, but its compressed stream ended early. */
  shortStream?: boolean;
}>;

export const PHASES = ['dns', 'connect', 'tls', 'wait', 'receive'] as const;
export type Phase = (typeof PHASES)[number];
export type Timings = Readonly<Record<`${Phase}Ms`, number>>;

/** Has a `response`, a `failure`, or both when the failure came after the head. */
export type Exchange = Readonly<{
  /** The request line and the headers that are not secret, ending in an empty line. */
  requestHead: string;
  /** The IP address really connected to. */
  address?: string;
  timings: Timings;
  response?: Response;
  failure?: Failure;
}>;

export interface OpenRequest {
  /** Never rejects. Gives `undefined` after `abort`. */
  readonly done: Promise<Exchange | undefined>;
  abort(): void;
}

/** Holds a request back. The time that it takes counts towards neither `timeoutMs` nor the timings. */
export interface Pacer {
  /**
   * Asked once, when the address is known; through a proxy it is not. Gives `undefined` if the request may go now.
   * Otherwise it gives a way to stop waiting, and calls `go` later or has the request aborted.
   */
  awaitTurn(address: string | undefined, go: () => void): (() => void) | undefined;
  /** Gives the milliseconds for which reading must pause. */
  received(bytes: number): number;
}

export interface Fetcher {
  start(request: FetchRequest, sink: BodySink, pacer?: Pacer): OpenRequest;
  openRequests(): Record<Phase, number>;
  /** Whether a connection to the host is open and idle. A request then costs far less. */
  isConnected?(host: string): boolean;
  /** Aborts what is open, and leaves no socket or timer behind. */
  close(): Promise<void>;
}

/** As the `proxy`, it says to use none, whatever the environment names. */
export const DIRECT = 'direct';

export type NetworkSettings = Readonly<{
  allowNet: readonly string[];
  /** `IP:PORT` of the DNS server to ask instead of the system's. */
  dns?: string;
  /** PEM certificates to trust beside the built-in ones. */
  ca?: string;
  proxy?: string;
  /** Connect to servers that lack secure renegotiation, or TLS 1.2. */
  legacyTls?: boolean;
}>;
