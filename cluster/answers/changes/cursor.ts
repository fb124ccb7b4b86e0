// What one listener has been told: a SQLite file with a time for each page that has moved since the cursor began.
// One time for the whole crawl would skip a capture that is committed late, or whose shard was away.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, ShoalError } from '../../../src/base/errors.js';
import { Sqlite } from '../../../src/base/sqlite.js';

const FORMAT = 1;
// "shcu", in SQLite's field for the program that a file belongs to.
const APPLICATION_ID = 0x73686375;

export class Cursor {
  readonly #database: Sqlite;

  /** Creates the file if need be. */
  constructor(path: string) {
    let database: Sqlite | undefined;
    try {
      mkdirSync(dirname(path), { recursive: true });
      database = new Sqlite(path);
      this.#database = database;
      database.transaction(() => this.#prepare(path));
    } catch (error) {
      database?.close();
      if (error instanceof ShoalError) throw error;
      const message = `${path} cannot be used as a cursor (${messageOf(error)}). Name another file with --cursor.`;
      throw new ShoalError('BAD_CURSOR', 'input', message);
    }
  }

  /** The time before which nothing is told. The first one offered is kept. */
  start(offeredMs: number | undefined): number | undefined {
    if (offeredMs !== undefined) this.#database.run('INSERT OR IGNORE INTO start VALUES (1, ?)', offeredMs);
    return this.#database.one<{ ms: number }>('SELECT ms FROM start')?.ms;
  }

  passedMs(url: string): number | undefined {
    return this.#database.one<{ ms: number }>('SELECT ms FROM passed WHERE url = ?', url)?.ms;
  }

  /** Returns once it is on disk. */
  pass(times: ReadonlyMap<string, number>): void {
    const sql = 'INSERT INTO passed VALUES (?, ?) ON CONFLICT (url) DO UPDATE SET ms = max(ms, excluded.ms)';
    this.#database.transaction(() => {
      for (const [url, ms] of times) this.#database.run(sql, url, ms);
    });
  }

  close(): void {
    this.#database.close();
  }

  #prepare(path: string): void {
    const { owner, format, tables } =
      this.#database.one<Record<string, number>>(`
      SELECT application_id AS owner, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS tables
      FROM pragma_application_id, pragma_user_version`) ?? {};
    if (tables === 0) {
      this.#database.exec(`
        PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT};
        CREATE TABLE start (one INTEGER PRIMARY KEY, ms INTEGER NOT NULL);
        CREATE TABLE passed (url TEXT PRIMARY KEY, ms INTEGER NOT NULL) WITHOUT ROWID`);
    } else if (owner !== APPLICATION_ID) {
      throw new Error("it is another program's database");
    } else if (format !== FORMAT) {
      const message = `The cursor ${path} has format ${format}, and this shoal reads up to ${FORMAT}. Upgrade shoal, or name another file with --cursor.`;
      throw new ShoalError('NEWER_FORMAT', 'input', message);
    }
  }
}
