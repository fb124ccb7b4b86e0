// The shard's open requests, so that they can be given up when its lease or its range is gone.
import type { RateLimiter } from '../../src/net/fetch/rate-limiter.js';
import type { BodySink, Fetcher, FetchRequest, NetworkSettings, OpenRequest } from '../../src/ports/fetcher.js';
import type { Observed } from '../learning/lessons.js';
import type { NetworkWatch } from '../learning/network-watch.js';
import type { Subject } from '../learning/reference-hosts.js';

/** The shard's rates had no turn for the request, so it was never sent. Its host comes back after `awayMs`. */
export type TurnedAway = Readonly<{ awayMs: number }>;

/** `undefined` where the request was given up, or failed through our own fault. */
export type Ending = Observed | TurnedAway | undefined;

export const exchangeOf = (ending: Ending): Observed | undefined => (ending && 'awayMs' in ending ? undefined : ending);

export class Requests {
  #fetcher?: Fetcher;
  #network: NetworkSettings = { allowNet: [] };
  readonly #open = new Map<Pick<OpenRequest, 'abort'>, number>();

  constructor(
    private readonly newFetcher: (network: NetworkSettings) => Fetcher,
    private readonly limiter: RateLimiter,
    private readonly watch?: NetworkWatch,
  ) {}

  async make(range: number, request: FetchRequest, sink: BodySink, subject?: Subject): Promise<Ending> {
    this.#fetcher ??= this.newFetcher(this.#network);
    const watched = subject && this.watch?.begin(subject);
    let turnedAway: TurnedAway | undefined;
    const pacer = this.limiter.pacer((awayMs) => {
      turnedAway = { awayMs };
      // This may be called before `start` has returned.
      queueMicrotask(() => open.abort());
    });
    const open = this.#fetcher.start(request, sink, pacer);
    this.#open.set(open, range);
    const exchange = await open.done;
    this.#open.delete(open);
    if (!watched || !this.watch?.end(watched, exchange) || !exchange) return exchange ?? turnedAway;
    return (await this.#unlessAborted(range, this.watch.isOurs(watched, exchange))) === false ? exchange : undefined;
  }

  async #unlessAborted<T>(range: number, work: Promise<T>): Promise<T | undefined> {
    const waiting = { abort: (): void => {} };
    this.#open.set(waiting, range);
    const aborted = new Promise<undefined>((resolve) => {
      waiting.abort = () => resolve(undefined);
    });
    return Promise.race([work, aborted]).finally(() => this.#open.delete(waiting));
  }

  abort(isAffected: (range: number) => boolean): void {
    for (const [open, range] of this.#open) if (isAffected(range)) open.abort();
  }

  isConnected(host: string): boolean {
    return this.#fetcher?.isConnected?.(host) ?? false;
  }

  byPhase(): Record<string, number> {
    return this.#fetcher?.openRequests() ?? {};
  }

  /** Connections that were made under other settings must not be used again. */
  async configure({ allowNet, dns, ca, proxy, legacyTls }: NetworkSettings): Promise<void> {
    this.watch?.settingsChanged();
    const network = { allowNet, dns, ca, proxy, legacyTls };
    if (JSON.stringify(network) === JSON.stringify(this.#network)) return;
    this.#network = network;
    await this.close();
  }

  async close(): Promise<void> {
    const fetcher = this.#fetcher;
    this.#fetcher = undefined;
    this.abort(() => true);
    await fetcher?.close();
  }
}
