// The little of libsql that shoal uses. Each statement is prepared once.
import Database from 'libsql';

type Value = string | number | Buffer | null;

export class Sqlite {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(path: string) {
    this.#database = new Database(path);
    // Another process may be writing. Sorts spill to disk, so that memory does not grow with a table.
    this.exec('PRAGMA busy_timeout = 25000; PRAGMA temp_store = FILE');
  }

  exec(sql: string): void {
    this.#database.exec(sql);
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#prepared(sql).run(values).changes;
  }

  one<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#prepared(sql).get(values) as Row | undefined;
  }

  /** Rows cross as one JSON text, which libsql hands over much faster than objects. `sql` names its one column `row`. */
  all<Row>(sql: string, ...values: Value[]): Row[] {
    const whole = this.one<{ rows: string }>(`SELECT json_group_array(json(row)) AS rows FROM (${sql})`, ...values);
    return JSON.parse(whole?.rows ?? '[]');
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

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
