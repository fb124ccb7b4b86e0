// Kept-alive connections between requests. An origin with none takes no memory here.
import type { Connection } from './connection.js';

export class IdlePool {
  readonly #byOrigin = new Map<string, Connection[]>();
  readonly #all = new Set<Connection>();
  /** Those that have been taken again. */
  readonly #proven = new WeakSet<Connection>();

  /**
   * Hosts come round in turn, so closing the longest idle would close each just before it is needed. A full pool
   * therefore turns away new connections. A proven one always comes back, so it can be over by the open requests.
   */
  constructor(private readonly capacity: number) {}

  /** The origin's most recently used connection that this request may have. */
  take(origin: string, allowPrivate: boolean): Connection | undefined {
    const connection = this.#byOrigin
      .get(origin)
      ?.findLast((idle) => idle.reusable && (allowPrivate || !idle.transport.restricted));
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
    const siblings = this.#byOrigin.get(connection.transport.origin);
    if (siblings === undefined) this.#byOrigin.set(connection.transport.origin, [connection]);
    else siblings.push(connection);
    this.#all.add(connection);
  }

  remove(connection: Connection): void {
    if (!this.#all.delete(connection)) return;
    const siblings = this.#byOrigin.get(connection.transport.origin) as Connection[];
    if (siblings.length === 1) this.#byOrigin.delete(connection.transport.origin);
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
