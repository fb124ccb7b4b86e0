// Opens a socket to a target: DNS, the guard, TCP, the proxy's tunnel, TLS.
//
// Invariant: a socket is opened to an IP address, never to a name, so the address that the guard passed is the one
// connected to, whatever DNS says a moment later.
//
// A proxy resolves names itself. Through one, the guard still refuses an IP literal, and a name that has a private
// address here; it cannot see a name that resolves only there, differently there, or too slowly here.
import { connect, isIP } from 'node:net';
import type { NetworkSettings, Phase } from '../../ports/fetcher.js';
import type { Transport } from './connection.js';
import { DnsCache, type Lookup } from './dns-cache.js';
import { connectFailed, FailureError, privateAddress, proxyUnreachable } from './failures.js';
import { createGuard, type Guard } from './guard.js';
import { createRouter, type HttpProxy, type Route } from './proxy.js';
import { raceAddresses, type Spares, type Winner } from './race-addresses.js';
import { hostAndPort, type Target } from './target.js';
import type { TlsClient } from './tls.js';
import { within } from './within.js';

// A network that has a proxy often has no DNS for outside names, and queries vanish. So behind a proxy the guard waits
// only this long for an answer, and after several have failed to come, only as long as a local one takes.
const GUARD_WAIT_MS = 1000;
const SHORT_GUARD_WAIT_MS = 50;
const TIMEOUTS_BEFORE_SHORT_WAIT = 3;

export type Dial = Readonly<{
  target: Target;
  allowPrivate: boolean;
  offerHttp2: boolean;
  /** Aborting closes whatever the dial has opened. */
  signal: AbortSignal;
  enter(phase: Phase): void;
  /** Awaited before connecting. Of several addresses it is given the lowest, since DNS shuffles them. */
  turn(address: string | undefined): Promise<void> | undefined;
  /** Told before the handshake, so that a TLS failure can name the address. */
  reached(address: string): void;
}>;

export class Dialer {
  readonly routeTo: (target: Target) => Route;
  readonly #permits: Guard;
  readonly #dns: DnsCache;
  #timeoutsInARow = 0;
  #tls: Promise<TlsClient> | undefined;

  constructor(
    private readonly settings: NetworkSettings,
    private readonly spares: Spares,
    env: NodeJS.ProcessEnv,
  ) {
    this.routeTo = createRouter(settings.proxy, env);
    this.#permits = createGuard(settings.allowNet);
    this.#dns = new DnsCache({ servers: settings.dns === undefined ? undefined : [settings.dns] });
  }

  /** Rejects with a `FailureError`, or with `Http2Required`. */
  async open(dial: Dial): Promise<Transport> {
    dial.enter('dns');
    const { proxy, failure } = this.routeTo(dial.target);
    if (failure) throw new FailureError(failure);
    const transport = await (proxy === undefined ? this.#direct(dial) : this.#through(proxy, dial));
    if (!dial.target.secure) return transport;
    dial.enter('tls');
    this.#tls ??= import('./tls.js').then(({ TlsClient }) => new TlsClient(this.settings));
    const tls = await this.#tls;
    dial.signal.throwIfAborted();
    return { ...transport, socket: await tls.secure(transport.socket, dial.target, dial.offerHttp2) };
  }

  close(): void {
    this.#dns.close();
  }

  async #direct(dial: Dial): Promise<Transport> {
    const { target, allowPrivate } = dial;
    const addresses = await this.#addressesOf(target);
    const permitted = allowPrivate ? addresses : addresses.filter(this.#permits);
    if (permitted.length === 0) throw new FailureError(privateAddress(target.host, addresses[0] as string));
    const pacedAs = [...permitted].sort()[0];
    await dial.turn(pacedAs);
    const { socket, address } = await this.#connect(target, permitted, dial);
    dial.reached(address);
    return { socket, target, address, pacedAs, restricted: allowPrivate && !this.#permits(address) };
  }

  async #through(proxy: HttpProxy, dial: Dial): Promise<Transport> {
    const { target, allowPrivate } = dial;
    if (!allowPrivate) {
      // The proxy may choose any of the addresses, so all must pass.
      const refused = (await this.#promptAddressesOf(target)).find((address) => !this.#permits(address));
      if (refused !== undefined) throw new FailureError(privateAddress(target.host, refused));
    }
    await dial.turn(undefined);
    // The user chose the proxy, so its own address needs no guard.
    const { socket } = await this.#addressesOf(proxy.target)
      .then((addresses) => this.#connect(proxy.target, addresses, dial))
      .catch((error: unknown) => {
        throw error instanceof FailureError ? new FailureError(proxyUnreachable(proxy.source, error.failure)) : error;
      });
    if (target.secure) await (await import('./tunnel.js')).openTunnel(socket, proxy, target);
    return { socket, target, address: undefined, restricted: allowPrivate };
  }

  async #lookup({ host }: Target): Promise<Lookup> {
    return isIP(host) === 0 ? this.#dns.lookup(host) : { addresses: [host] };
  }

  async #promptAddressesOf(target: Target): Promise<readonly string[]> {
    const waitMs = this.#timeoutsInARow < TIMEOUTS_BEFORE_SHORT_WAIT ? GUARD_WAIT_MS : SHORT_GUARD_WAIT_MS;
    const lookup = this.#lookup(target);
    // An answer that comes late still shows that DNS works.
    void lookup.then((late) => {
      if ('addresses' in late) this.#timeoutsInARow = 0;
    });
    const prompt = await within(waitMs, lookup);
    if (prompt === undefined) this.#timeoutsInARow++;
    return prompt && 'addresses' in prompt ? prompt.addresses : [];
  }

  async #addressesOf(target: Target): Promise<readonly string[]> {
    const lookup = await this.#lookup(target);
    if ('failure' in lookup) throw new FailureError(lookup.failure);
    return lookup.addresses;
  }

  async #connect(target: Target, addresses: readonly string[], dial: Dial): Promise<Winner> {
    dial.enter('connect');
    try {
      const open = (host: string) => connect({ host, port: target.port, noDelay: true });
      return await raceAddresses(addresses, open, dial.signal, this.spares);
    } catch (error) {
      throw new FailureError(connectFailed(hostAndPort(target), error));
    }
  }
}
