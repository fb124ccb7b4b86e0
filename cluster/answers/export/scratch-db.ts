// A temporary SQLite file, for sorts and joins that need not fit in memory.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, messageOf, ShoalError } from '../../../src/base/errors.js';
import { Sqlite, type Value } from '../../../src/base/sqlite.js';

// Crossing into SQLite costs more than a row does, so rows cross together.
const BATCH_ROWS = 200;

export class Scratch extends Sqlite {
  readonly #folder: string;
  /** By the start of the statement that will insert them. */
  readonly #waiting = new Map<string, (Value | undefined)[][]>();

  constructor(schema: string, cacheMb = 64) {
    // libsql would keep a database without a name wholly in memory.
    const folder = explained(() => mkdtempSync(join(tmpdir(), 'shoal-')));
    super(join(folder, 'scratch.db'));
    this.#folder = folder;
    this.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -${cacheMb * 1000}`);
    this.exec(`BEGIN; ${schema}`);
    // An open file needs no name, and without one not even kill -9 leaves it behind.
    if (process.platform !== 'win32') rmSync(folder, { recursive: true });
  }

  /** A row whose key is taken is dropped. */
  add(table: string, ...row: (Value | undefined)[]): void {
    this.#hold(`INSERT OR IGNORE INTO ${table}`, row);
  }

  override close(): void {
    super.close();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** Every statement sees the rows that were added before it. */
  protected override call<Result>(work: () => Result): Result {
    for (const insert of this.#waiting.keys()) this.#write(insert);
    return explained(work);
  }

  #hold(insert: string, row: (Value | undefined)[]): void {
    const rows = this.#waiting.get(insert) ?? [];
    this.#waiting.set(insert, rows);
    if (rows.push(row) === BATCH_ROWS) this.#write(insert);
  }

  #write(insert: string): void {
    const rows = this.#waiting.get(insert) ?? [];
    this.#waiting.delete(insert);
    const marks = `(${rows[0]?.map(() => '?').join()})`;
    const values: Value[] = [];
    for (const row of rows) for (const value of row) values.push(value ?? null);
    explained(() => this.prepared(`${insert} VALUES ${rows.map(() => marks).join()}`).run(values));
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
