// Gives other nodes' services the generated interfaces, so that a caller cannot tell them from local ones.
import { ShoalError } from '../base/errors.js';
import { type Clock, systemClock } from '../ports/clock.js';
import { methodsOf } from './contracts.js';
import { Peer, type PeerOptions } from './peer.js';
import type { ServiceName, Services } from './services.js';
import { bearer } from './token.js';
import { unreachable } from './wire-errors.js';

export type ClientOptions = Readonly<{
  token: string;
  /** PEM certificates to trust instead of the built-in ones. It turns TLS on. */
  ca?: string;
  tls?: boolean;
  clock?: Clock;
}>;

// A restarted shard may listen on a new port, so addresses pile up. Past this the least recently used idle channel
// is closed, and opened again if it is needed.
const MAX_CHANNELS = 256;

export class RpcClients {
  readonly #peerOptions: PeerOptions;
  /** The least recently used first. */
  readonly #peers = new Map<string, Peer>();
  #isClosed = false;

  constructor({ token, ca, tls = false, clock = systemClock }: ClientOptions) {
    this.#peerOptions = { authorization: bearer(token), tls: tls || ca !== undefined, ca, clock };
  }

  /** Open calls, and later ones, fail with `UNREACHABLE`. */
  close(): void {
    this.#isClosed = true;
    for (const peer of this.#peers.values()) peer.close();
    this.#peers.clear();
  }

  service<Name extends ServiceName>(service: Name, address: string): Services[Name] {
    const peer = (): Peer => this.#peerAt(address);
    const calls = methodsOf(service).map(([name, method]) => {
      const call = async (request: object): Promise<unknown> => peer().call(method, request);
      async function* stream(request: object): AsyncIterable<object> {
        yield* peer().stream(method, request);
      }
      return [name, method.responseStream ? stream : call];
    });
    return Object.fromEntries(calls);
  }

  #peerAt(address: string): Peer {
    if (this.#isClosed) throw unreachable(address, 'this process is closing its connections');
    if (address === '') {
      const message = 'It has not joined since the crawl started. Try again, or see its log.';
      throw new ShoalError('UNREACHABLE', 'halted', message);
    }
    const peer = this.#peers.get(address) ?? new Peer(address, this.#peerOptions);
    this.#peers.delete(address);
    for (const [other, candidate] of this.#peers) {
      if (this.#peers.size < MAX_CHANNELS) break;
      if (!candidate.isIdle) continue;
      candidate.close();
      this.#peers.delete(other);
    }
    this.#peers.set(address, peer);
    return peer;
  }
}
