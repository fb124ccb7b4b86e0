// An in-process DuckDB with bounded memory. Its library is large, so it is loaded only here, when it is needed.
import type { DuckDBConnection, DuckDBInstance, DuckDBValue, DuckDBValueConverter } from '@duckdb/node-api';

type Scalar = string | number | boolean | null;
/** For `$1` or `?` in turn, or for `$name`. A list is for `IN (SELECT unnest($1))`; an empty one is of texts. */
export type Params = readonly Param[] | Readonly<Record<string, Param>>;
type Param = Scalar | readonly string[] | readonly number[];
export type Row = Record<string, unknown>;

type Api = typeof import('@duckdb/node-api');
export type DuckOptions = Readonly<{ memoryMb: number; threads: number; spillFolder: string; signal?: AbortSignal }>;

/** A text as SQL, for where a parameter cannot stand. */
export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/**
 * Each call has a connection of its own, so queries may overlap, and a TEMP table does not outlive its call.
 * In rows, every number is a `number`, NULL is `null`, a list is an array, a struct an object,
 * a map an array of `{ key, value }`, and a BLOB a Uint8Array.
 */
export class Duck {
  readonly #connections = new Set<DuckDBConnection>();
  readonly #convert: DuckDBValueConverter<unknown>;

  static async open({ memoryMb, threads, spillFolder, signal }: DuckOptions): Promise<Duck> {
    const api = await import('@duckdb/node-api');
    const instance = await api.DuckDBInstance.create(':memory:', {
      memory_limit: `${memoryMb}MiB`,
      threads: `${threads}`,
      temp_directory: spillFolder,
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      // Without this, the batches of a streamed result come in any order, whatever its ORDER BY.
      preserve_insertion_order: 'true',
    });
    return new Duck(api, instance, signal);
  }

  private constructor(
    readonly api: Api,
    readonly instance: DuckDBInstance,
    private readonly signal?: AbortSignal,
  ) {
    signal?.addEventListener('abort', this.#interrupt);
    this.#convert = (value, type, inner) =>
      typeof value === 'bigint' ? Number(value) : api.JSDuckDBValueConverter(value, type, inner as never);
  }

  /** Without parameters, `sql` may be several statements. */
  async run(sql: string, params?: Params): Promise<void> {
    const connection = await this.#connect();
    try {
      await connection.run(sql, ...this.#bound(params));
    } finally {
      this.#disconnect(connection);
    }
  }

  async all<Result = Row>(sql: string, params?: Params): Promise<Result[]> {
    const rows: Result[] = [];
    for await (const batch of this.batches<Result>(sql, params)) rows.push(...batch);
    return rows;
  }

  async *stream<Result = Row>(sql: string, params?: Params): AsyncGenerator<Result> {
    for await (const batch of this.batches<Result>(sql, params)) yield* batch;
  }

  /** Up to 2,048 rows at a time. */
  async *batches<Result = Row>(sql: string, params?: Params): AsyncGenerator<Result[]> {
    const connection = await this.#connect();
    try {
      const result = await connection.stream(sql, ...this.#bound(params));
      const names = result.deduplicatedColumnNames();
      for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
        this.signal?.throwIfAborted();
        yield chunk.convertRows(this.#convert).map((values) => {
          const row: Row = {};
          for (let at = 0; at < names.length; at++) row[names[at] as string] = values[at];
          return row as Result;
        });
      }
    } finally {
      this.#disconnect(connection);
    }
  }

  close(): void {
    this.signal?.removeEventListener('abort', this.#interrupt);
    this.#interrupt();
    this.instance.closeSync();
  }

  readonly #interrupt = (): void => {
    for (const connection of this.#connections) connection.interrupt();
  };

  async #connect(): Promise<DuckDBConnection> {
    this.signal?.throwIfAborted();
    const connection = await this.instance.connect();
    this.#connections.add(connection);
    return connection;
  }

  /** An interrupted query fails in DuckDB's words, or just ends. The caller hears the signal's reason. */
  #disconnect(connection: DuckDBConnection): void {
    this.#connections.delete(connection);
    connection.closeSync();
    this.signal?.throwIfAborted();
  }

  #bound(
    params: Params | undefined,
  ): [Parameters<DuckDBConnection['run']>[1]?, Parameters<DuckDBConnection['run']>[2]?] {
    if (!params) return [];
    const { listValue, LIST, VARCHAR, DOUBLE, BIGINT, BOOLEAN, SQLNULL } = this.api;
    const boundValue = (param: Param): DuckDBValue => {
      if (typeof param === 'object' && param) return listValue(param);
      return Number.isSafeInteger(param) ? BigInt(param as number) : param;
    };
    const typeOf = (param: Param) => {
      if (param === null) return SQLNULL;
      if (typeof param === 'object') return LIST(typeof param[0] === 'number' ? DOUBLE : VARCHAR);
      if (typeof param === 'number') return Number.isSafeInteger(param) ? BIGINT : DOUBLE;
      return typeof param === 'string' ? VARCHAR : BOOLEAN;
    };
    if (Array.isArray(params)) return [params.map(boundValue), params.map(typeOf)];
    const each = <Value>(map: (param: Param) => Value) =>
      Object.fromEntries(Object.entries(params).map(([name, param]) => [name, map(param)]));
    return [each(boundValue), each(typeOf)];
  }
}
