// A crawl's links by target, and what each URL answered. It is a temporary SQLite database, which spills to a file
// that is unlinked as it is made: memory is bounded, and not even a kill leaves anything behind.
import Database from 'libsql';
import type { Answer } from './verdict.js';

const BATCH_ROWS = 2000;

export type Known = Answer &
  Readonly<{
    key: string;
    url: string;
    /** The key of the URL that it redirects to. */
    next: string | null;
    /** Replaces the link's fragment. Null keeps it. */
    nextFragment: string | null;
    /** 1 where it was asked for by a probe, which has none of the user's credentials. */
    probed?: number;
  }>;

/** `key` is the href as written where that is no URL. A link without `source` is a seed. */
type Link = Readonly<{ key: string; fragment: string; url: string; source: string; text: string }>;
export type Target = Pick<Link, 'key' | 'fragment' | 'url'>;
export type Source = Readonly<{ url: string; text: string }>;

const COLUMNS = {
  known: ['key', 'url', 'outcome', 'status', 'reason', 'next', 'nextFragment', 'probed'],
  links: ['key', 'fragment', 'source', 'text'],
  targets: ['key', 'fragment', 'url'],
  asks: ['key', 'fragment', 'url'],
  missing: ['key', 'fragment'],
} as const;
type Rows = { known: Known; links: Link; targets: Target; asks: Target; missing: Omit<Target, 'url'> };
type Name = keyof Rows;
const NAMES = Object.keys(COLUMNS) as Name[];
const KEYS: Record<Name, string> = {
  known: 'key',
  links: 'key, fragment, source',
  targets: 'key, fragment',
  asks: 'key, fragment',
  missing: 'key, fragment',
};

export class LinkTable {
  readonly #db = new Database('');
  readonly #statements = new Map<string, Database.Statement>();
  readonly #waiting = new Map<Name, unknown[][]>(NAMES.map((name) => [name, []]));

  constructor() {
    this.#db.exec('PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000');
    for (const name of NAMES) {
      this.#db.exec(`CREATE TABLE ${name} (${COLUMNS[name].join()}, PRIMARY KEY (${KEYS[name]})) WITHOUT ROWID`);
    }
  }

  /** A later answer replaces an earlier. Of other rows the first stays. Reads see it after `flush`. */
  add<Table extends Name>(name: Table, row: Rows[Table]): void {
    const rows = this.#waiting.get(name) as unknown[][];
    if (rows.push(COLUMNS[name].map((column) => row[column as keyof Rows[Table]])) >= BATCH_ROWS) this.#write(name);
  }

  flush(): void {
    for (const name of NAMES) this.#write(name);
  }

  known(key: string): Known | undefined {
    return this.#all<Known>('SELECT * FROM known WHERE key = ?', key)[0];
  }

  /** In the order of their keys. */
  *each(name: 'targets' | 'asks'): Iterable<Target> {
    const sql = `SELECT * FROM ${name} WHERE (key, fragment) > (?, ?) ORDER BY key, fragment LIMIT ${BATCH_ROWS}`;
    for (let rows = this.#all<Target>(sql, '', ''); rows.length > 0; ) {
      yield* rows;
      const last = rows.at(-1) as Target;
      rows = this.#all<Target>(sql, last.key, last.fragment);
    }
  }

  clearAsks(): void {
    this.#db.exec('DELETE FROM asks');
  }

  fragmentsAsked(key: string): string[] {
    return this.#all<Target>('SELECT fragment FROM asks WHERE key = ?', key).map(({ fragment }) => fragment);
  }

  isMissing(key: string, fragment: string): boolean {
    return this.#all('SELECT 1 FROM missing WHERE key = ? AND fragment = ?', key, fragment).length > 0;
  }

  /** The first pages that link to the target with one of the fragments, and how many there are. */
  sources(key: string, fragments: readonly string[], limit: number): { from: Source[]; fromCount: number } {
    const rows = this.#all<Source & { total: number }>(
      `SELECT source AS url, max(text) AS text, count(*) OVER () AS total FROM links
       WHERE key = ? AND fragment IN (SELECT value FROM json_each(?)) AND source != ''
       GROUP BY source ORDER BY source LIMIT ${limit}`,
      key,
      JSON.stringify(fragments),
    );
    return { from: rows.map(({ url, text }) => ({ url, text })), fromCount: rows[0]?.total ?? 0 };
  }

  close(): void {
    this.#db.close();
  }

  // A call into SQLite costs more than a row, so a batch goes in as one JSON text.
  #write(name: Name): void {
    const rows = this.#waiting.get(name) as unknown[][];
    if (rows.length === 0) return;
    const values = COLUMNS[name].map((_, at) => `value ->> ${at}`).join();
    const sql = `INSERT OR ${name === 'known' ? 'REPLACE' : 'IGNORE'} INTO ${name} SELECT ${values} FROM json_each(?)`;
    this.#statement(sql).run([JSON.stringify(rows.splice(0), storable)]);
  }

  #all<Row>(sql: string, ...values: string[]): Row[] {
    return this.#statement(sql).all(values) as Row[];
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

/** SQLite's text ends at a NUL, and half a surrogate pair is not UTF-8. */
function storable(_: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/[\0\p{Cs}]/gu, '\ufffd') : value;
}
