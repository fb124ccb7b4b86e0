// The calls to one address, over one channel that reconnects by itself.
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { Client, credentials, Metadata, type ServiceError } from '@grpc/grpc-js';
import { splitHostPort } from '../base/host-port.js';
import type { Cancel, Clock } from '../ports/clock.js';
import { type Method, TRANSPORT_OPTIONS } from './contracts.js';
import { fromStatus, unreachable } from './wire-errors.js';

const CALL_DEADLINE_MS = 30_000;
// A fetch waits for its host's turn, and then for the host.
const LONGER_DEADLINES_MS: Readonly<Record<string, number>> = {
  '/shoal.v1.Shard/Fetch': 5 * 60_000,
  '/shoal.v1.Search/AddTexts': 5 * 60_000,
  '/shoal.v1.Search/AddBodies': 5 * 60_000,
};

/** A stream may last for hours, so its deadline is on each wait for a message. Time in the consumer does not count. */
const STREAM_SILENCE_MS = 60_000;

const CHANNEL_OPTIONS = {
  ...TRANSPORT_OPTIONS,
  // A proxy in the environment is meant for the web, and must not see the token.
  'grpc.enable_http_proxy': 0,
  // A restarted node should be found again within a second. Until then calls fail at once.
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.dns_min_time_between_resolutions_ms': 1000,
  'grpc.service_config_disable_resolution': 1,
  // Callers retry by themselves, so a copy of each request kept for gRPC's own retries would be wasted.
  'grpc.enable_retries': 0,
  'grpc.use_local_subchannel_pool': 1,
} as const;

export type PeerOptions = Readonly<{ authorization: string; tls: boolean; ca?: string; clock: Clock }>;

export class Peer {
  readonly #client: Client;
  readonly #openCalls = new Set<{ cancel(): void }>();

  constructor(
    private readonly address: string,
    private readonly options: PeerOptions,
  ) {
    this.#client = clientFor(address, options);
  }

  get isIdle(): boolean {
    return this.#openCalls.size === 0;
  }

  call({ path, requestSerialize, responseDeserialize }: Method, request: object): Promise<object | undefined> {
    const deadline = this.options.clock.nowMs() + (LONGER_DEADLINES_MS[path] ?? CALL_DEADLINE_MS);
    return new Promise((resolve, reject) => {
      const call = this.#client.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        this.#metadata(),
        { deadline },
        (error, reply) => {
          this.#openCalls.delete(call);
          if (error) reject(fromStatus(error, this.address));
          else resolve(reply);
        },
      );
      this.#openCalls.add(call);
    });
  }

  /** gRPC reads a few messages ahead of the consumer; after that, HTTP/2's flow control holds the server back. */
  async *stream({ path, requestSerialize, responseDeserialize }: Method, request: object): AsyncIterable<object> {
    const metadata = this.#metadata();
    const call = this.#client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, metadata);
    // Cancelling reports an error, which nobody is left to read.
    call.on('error', () => {});
    this.#openCalls.add(call);
    let wasSilent = false;
    const watch = (): Cancel =>
      this.options.clock.after(STREAM_SILENCE_MS, () => {
        wasSilent = true;
        call.cancel();
      });
    let stopWatching = watch();
    try {
      for await (const message of call) {
        stopWatching();
        yield message;
        stopWatching = watch();
      }
    } catch (error) {
      if (wasSilent) throw unreachable(this.address, `it sent nothing for ${STREAM_SILENCE_MS / 1000} s`);
      throw fromStatus(error as ServiceError, this.address);
    } finally {
      stopWatching();
      this.#openCalls.delete(call);
      call.cancel();
    }
  }

  close(): void {
    for (const call of this.#openCalls) call.cancel();
    this.#client.close();
  }

  #metadata(): Metadata {
    const metadata = new Metadata();
    metadata.set('authorization', this.options.authorization);
    return metadata;
  }
}

function clientFor(address: string, { tls, ca }: PeerOptions): Client {
  const { host } = splitHostPort(address);
  // Without a scheme, a host named `unix` would be taken for one.
  const target = `dns:${address}`;
  if (!tls) return new Client(target, credentials.createInsecure(), CHANNEL_OPTIONS);
  const secure = credentials.createSsl(ca === undefined ? null : Buffer.from(ca), null, null, {
    checkServerIdentity: (_serverName, certificate) => checkServerIdentity(host, certificate),
  });
  // grpc-js would send an IP address as the server name, which RFC 6066 §3 forbids and Node warns of.
  const serverName = isIP(host) ? { 'grpc.ssl_target_name_override': 'shoal.invalid' } : {};
  return new Client(target, secure, { ...CHANNEL_OPTIONS, ...serverName });
}
