// Kept-alive connections between requests. An origin with none takes no memory here.
import type { Connection } from './connection.js';

export class IdlePool {
  readonly #byOrigin = new Map<string, Connection[]>();
  /** Longest idle first. */
  readonly #all = new Set<Connection>();

  /** Past `capacity`, the connection that has been idle longest is closed. */
  constructor(private readonly capacity: number) {}

  /** The origin's most recently used connection that this request may have. */
  take(origin: string, allowPrivate: boolean): Connection | undefined {
    const connection = this.#byOrigin
      .get(origin)
      ?.findLast((idle) => idle.reusable && (allowPrivate || !idle.line.restricted));
    if (connection !== undefined) this.remove(connection);
    return connection;
  }

  put(connection: Connection): void {
    if (!connection.reusable) {
      connection.destroy();
      return;
    }
    const siblings = this.#byOrigin.get(connection.line.origin);
    if (siblings === undefined) this.#byOrigin.set(connection.line.origin, [connection]);
    else siblings.push(connection);
    this.#all.add(connection);
    this.#shrinkTo(this.capacity);
  }

  remove(connection: Connection): void {
    if (!this.#all.delete(connection)) return;
    const siblings = this.#byOrigin.get(connection.line.origin) as Connection[];
    if (siblings.length === 1) this.#byOrigin.delete(connection.line.origin);
    else siblings.splice(siblings.indexOf(connection), 1);
  }

  close(): void {
    this.#shrinkTo(0);
  }

  #shrinkTo(size: number): void {
    while (this.#all.size > size) {
      const oldest = this.#all.values().next().value as Connection;
      this.remove(oldest);
      oldest.destroy();
    }
  }
}
