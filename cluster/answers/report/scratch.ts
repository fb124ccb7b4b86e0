// A temporary SQLite file, for sorts and joins that need not fit in memory.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'libsql';
import { codeOf, messageOf, ShoalError } from '../../../src/base/errors.js';

type Cell = string | number | undefined;

const CACHE_KB = 64_000;
// Crossing into SQLite costs more than a row does, so rows cross together.
const BATCH_ROWS = 200;

export class Scratch {
  readonly #folder: string;
  readonly #db: Database.Database;
  readonly #waiting = new Map<string, Cell[][]>();
  readonly #statements = new Map<string, Database.Statement>();

  constructor(schema: string) {
    this.#folder = explained(() => mkdtempSync(join(tmpdir(), 'shoal-')));
    this.#db = new Database(join(this.#folder, 'scratch.db'));
    const pragmas = ['journal_mode=OFF', 'synchronous=OFF', 'temp_store=FILE', `cache_size=-${CACHE_KB}`];
    this.exec(`${pragmas.map((pragma) => `PRAGMA ${pragma};`).join('')} BEGIN; ${schema}`);
    // An open file needs no name, and without one not even kill -9 leaves it behind.
    if (process.platform !== 'win32') rmSync(this.#folder, { recursive: true });
  }

  /** A row whose key is taken is dropped. */
  add(table: string, ...row: Cell[]): void {
    const rows = this.#waiting.get(table) ?? [];
    this.#waiting.set(table, rows);
    if (rows.push(row) === BATCH_ROWS) this.#insert(table, rows);
  }

  exec(sql: string): void {
    this.#flush();
    explained(() => this.#db.exec(sql));
  }

  /** For answers that are known to be short. */
  all<Row>(sql: string, ...values: Cell[]): Row[] {
    this.#flush();
    return explained(() => this.#prepared(sql).all(values) as Row[]);
  }

  /** Turns the event loop now and then, so that signals and other callers are heard. */
  async *each<Row>(sql: string): AsyncIterable<Row> {
    this.#flush();
    const rows = this.#db.prepare(sql).iterate([])[Symbol.iterator]();
    for (let count = 1; ; count++) {
      const row = explained(() => rows.next());
      if (row.done) return;
      yield row.value as Row;
      if (count % BATCH_ROWS === 0) await nextTurn();
    }
  }

  close(): void {
    this.#statements.clear();
    this.#db.close();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #flush(): void {
    for (const [table, rows] of this.#waiting) if (rows.length > 0) this.#insert(table, rows);
  }

  #insert(table: string, rows: Cell[][]): void {
    const marks = `(${rows[0]?.map(() => '?').join()})`;
    const sql = `INSERT OR IGNORE INTO ${table} VALUES ${rows.map(() => marks).join()}`;
    const cells: (Cell | null)[] = [];
    for (const row of rows.splice(0)) for (const cell of row) cells.push(cell ?? null);
    explained(() => this.#prepared(sql).run(cells));
  }

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

function explained<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!/^(E[A-Z]+$|SQLITE_(FULL|IOERR|CANTOPEN))/.test(codeOf(error) ?? '')) throw error;
    const message = `A temporary file in ${tmpdir()} could not be written: ${messageOf(error)}. Set TMPDIR to a folder with room.`;
    throw new ShoalError('SCRATCH_FAILED', 'halted', message, { cause: error });
  }
}
