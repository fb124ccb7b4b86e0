// The shard's open requests, so that they can be given up when its lease or its range is gone.
import type {
  BodySink,
  Exchange,
  Fetcher,
  FetchRequest,
  NetworkSettings,
  OpenRequest,
} from '../../src/ports/fetcher.js';

export class Requests {
  #fetcher?: Fetcher;
  #network: NetworkSettings = { allowNet: [] };
  readonly #open = new Map<OpenRequest, number>();
  /** Row keys. A better claim can move a URL's queue entry while it is being fetched, and it must not start again. */
  readonly visiting = new Set<string>();

  constructor(private readonly newFetcher: (network: NetworkSettings) => Fetcher) {}

  isVisiting(rowKey: string): boolean {
    return this.visiting.has(rowKey);
  }

  /** Gives `undefined` where the request was given up. */
  async make(range: number, request: FetchRequest, sink: BodySink): Promise<Exchange | undefined> {
    this.#fetcher ??= this.newFetcher(this.#network);
    const open = this.#fetcher.start(request, sink);
    this.#open.set(open, range);
    const exchange = await open.done;
    this.#open.delete(open);
    return exchange;
  }

  abort(isAffected: (range: number) => boolean): void {
    for (const [open, range] of this.#open) if (isAffected(range)) open.abort();
  }

  byPhase(): Record<string, number> {
    return this.#fetcher?.openRequests() ?? {};
  }

  /** Connections that were made under other settings must not be used again. */
  async configure({ allowNet, dns, ca, proxy, legacyTls }: NetworkSettings): Promise<void> {
    const network = { allowNet, dns, ca, proxy, legacyTls };
    if (JSON.stringify(network) === JSON.stringify(this.#network)) return;
    this.#network = network;
    await this.close();
  }

  async close(): Promise<void> {
    const fetcher = this.#fetcher;
    this.#fetcher = undefined;
    await fetcher?.close();
  }
}
