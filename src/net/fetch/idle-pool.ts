// Kept-alive connections between requests. A host with none takes no memory here.
import type { Connection } from './connection.js';
import type { Target } from './target.js';

export class IdlePool {
  readonly #byHost = new Map<string, Connection[]>();
  readonly #all = new Set<Connection>();
  /** Those that have been taken again. */
  readonly #proven = new WeakSet<Connection>();

  /**
   * Hosts come round in turn, so closing the longest idle would close each just before it is needed. A full pool
   * therefore turns away new connections. A proven one always comes back, so it can be over by the open requests.
   */
  constructor(private readonly capacity: number) {}

  has(host: string): boolean {
    return this.#byHost.has(host);
  }

  /** The origin's most recently used connection that this request may have. */
  take({ host, origin }: Target, allowPrivate: boolean): Connection | undefined {
    const connection = this.#byHost
      .get(host)
      ?.findLast(
        ({ reusable, transport }) =>
          transport.target.origin === origin && reusable && (allowPrivate || !transport.restricted),
      );
    if (connection === undefined) return undefined;
    this.remove(connection);
    this.#proven.add(connection);
    return connection;
  }

  put(connection: Connection): void {
    if (!connection.reusable || (this.#all.size >= this.capacity && !this.#proven.has(connection))) {
      connection.destroy();
      return;
    }
    const siblings = this.#byHost.get(connection.transport.target.host);
    if (siblings === undefined) this.#byHost.set(connection.transport.target.host, [connection]);
    else siblings.push(connection);
    this.#all.add(connection);
  }

  remove(connection: Connection): void {
    if (!this.#all.delete(connection)) return;
    const siblings = this.#byHost.get(connection.transport.target.host) as Connection[];
    if (siblings.length === 1) this.#byHost.delete(connection.transport.target.host);
    else siblings.splice(siblings.indexOf(connection), 1);
  }

  /** Closes the longest idle, where open requests need their descriptors. */
  shrinkTo(size: number): void {
    if (this.#all.size <= size) return;
    for (const connection of this.#all) {
      this.remove(connection);
      connection.destroy();
      if (this.#all.size <= size) return;
    }
  }
}
