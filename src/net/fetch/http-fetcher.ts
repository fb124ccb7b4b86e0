// The Fetcher on real sockets. A request's way through this folder:
//   1. outgoing.ts builds its head, and transfer.ts sees it through under one deadline.
//   2. connections.ts finds a kept-alive connection, or has dialer.ts open one (DNS, guard, TCP, proxy, TLS).
//   3. strict-connection.ts speaks HTTP/1.1 through undici; its lenient and HTTP/2 siblings serve the odd server.
//   4. body.ts keeps, caps and decodes what arrives.
import { BoundedCache } from '../../base/bounded-cache.js';
import type {
  BodySink,
  Fetcher,
  FetchRequest,
  NetworkSettings,
  OpenRequest,
  Pacer,
  Phase,
} from '../../ports/fetcher.js';
import { ByteBudget } from './byte-budget.js';
import { Connections } from './connections.js';
import { Dialer } from './dialer.js';
import { unsendable } from './failures.js';
import { FILE_SHARES } from './open-files.js';
import { HAS_OPENSSL_3_5 } from './openssl.js';
import { prepare } from './outgoing.js';
import { Stopwatch } from './stopwatch.js';
import { parseTarget, splitUrl, type Target } from './target.js';
import { type Shared, Transfer } from './transfer.js';

export const DEFAULT_LIMITS = {
  /** Each spares a resting host a handshake. They may take 300 MB, at 80 kB each or at 110 with the newer OpenSSL. */
  maxIdleConnections: HAS_OPENSSL_3_5 ? 2800 : 3800,
  /** Idle connections are closed to keep to this. The caller must keep its open requests within it. */
  maxConnections: FILE_SHARES.connections,
  spareAttempts: FILE_SHARES.spareAttempts,
  /** What all open bodies may hold before the larger ones pause. */
  budgetBytes: 64 * 1024 * 1024,
  /** A body up to this size never pauses. Most pages are smaller. */
  allowanceBytes: 256 * 1024,
};

export type FetcherLimits = Readonly<typeof DEFAULT_LIMITS>;

/** Saves parsing an origin for each of its URLs. */
const MAX_PARSED_ORIGINS = 16_000;

export class HttpFetcher implements Fetcher {
  readonly #dialer: Dialer;
  readonly #shared: Shared;
  readonly #targets = new BoundedCache<string, Target>(MAX_PARSED_ORIGINS);
  #closed = false;

  /** Throws a `ShoalError` if `settings.proxy` is not an http URL. */
  constructor(
    settings: NetworkSettings,
    private readonly limits: FetcherLimits = DEFAULT_LIMITS,
    env: NodeJS.ProcessEnv = process.env,
  ) {
    this.#dialer = new Dialer(settings, { left: limits.spareAttempts }, env);
    this.#shared = {
      connections: new Connections(this.#dialer, limits.maxIdleConnections),
      budget: new ByteBudget(limits.budgetBytes, limits.allowanceBytes),
      open: new Set(),
    };
  }

  start(request: FetchRequest, sink: BodySink, pacer?: Pacer): OpenRequest {
    if (this.#closed) return { done: Promise.resolve(undefined), abort() {} };
    const { origin, path } = splitUrl(request.url);
    const target = this.#targetOf(origin);
    if (target === undefined) {
      const exchange = { requestHead: '', timings: new Stopwatch().read(), failure: unsendable('such a URL') };
      return { done: Promise.resolve(exchange), abort() {} };
    }
    const outgoing = prepare(request, target, path, this.#dialer.routeTo(target).proxy);
    const transfer = new Transfer(this.#shared, request, target, outgoing, sink, pacer);
    transfer.start();
    this.#shared.connections.idle.shrinkTo(this.limits.maxConnections - this.#shared.open.size);
    return transfer;
  }

  openRequests(): Record<Phase, number> {
    const counts = { dns: 0, connect: 0, tls: 0, wait: 0, receive: 0 };
    for (const transfer of this.#shared.open) if (!transfer.awaitsTurn) counts[transfer.stopwatch.phase]++;
    return counts;
  }

  isConnected(host: string): boolean {
    return this.#shared.connections.idle.has(host);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const transfer of this.#shared.open) transfer.abort();
    this.#shared.connections.close();
  }

  #targetOf(origin: string): Target | undefined {
    const known = this.#targets.get(origin);
    if (known !== undefined) return known;
    const target = parseTarget(origin);
    if (target !== undefined) this.#targets.set(target.origin, target);
    return target;
  }
}
