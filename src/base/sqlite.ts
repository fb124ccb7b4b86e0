// The little of libsql that shoal uses. Each statement is prepared once.
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'libsql';

export type Value = string | number | Buffer | null;

const ROWS_A_TURN = 200;

export class Sqlite {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(path: string) {
    this.#database = new Database(path);
    // Another process may be writing. Sorts spill to disk, so that memory does not grow with a table.
    this.#database.exec('PRAGMA busy_timeout = 25000; PRAGMA temp_store = FILE');
  }

  exec(sql: string): void {
    this.call(() => this.#database.exec(sql));
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.call(() => this.prepared(sql).run(values).changes);
  }

  one<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.call(() => this.prepared(sql).get(values) as Row | undefined);
  }

  /** For answers that are known to be short. */
  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.call(() => this.prepared(sql).all(values) as Row[]);
  }

  /** Rows cross as one JSON text, which libsql hands over much faster than objects. `sql` names its one column `row`. */
  allAsJson<Row>(sql: string, ...values: Value[]): Row[] {
    const whole = this.one<{ rows: string }>(`SELECT json_group_array(json(row)) AS rows FROM (${sql})`, ...values);
    return JSON.parse(whole?.rows ?? '[]');
  }

  /** Turns the event loop now and then, so that signals and other callers are heard. */
  async *each<Row>(sql: string): AsyncIterable<Row> {
    const rows = this.call(() => this.#database.prepare(sql).iterate([])[Symbol.iterator]());
    for (let count = 1; ; count++) {
      const row = this.call(() => rows.next());
      if (row.done) return;
      yield row.value as Row;
      if (count % ROWS_A_TURN === 0) await nextTurn();
    }
  }

  transaction<Result>(work: () => Result, mode: 'IMMEDIATE' | 'DEFERRED' = 'IMMEDIATE'): Result {
    this.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.#database.inTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.#statements.clear();
    this.#database.close();
  }

  /** Every statement runs through here. */
  protected call<Result>(work: () => Result): Result {
    return work();
  }

  protected prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
