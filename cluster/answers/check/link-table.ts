// A crawl's links by target, and what each URL answered. They are in a temporary file, so memory is bounded.
import { Scratch } from '../../../src/base/scratch-db.js';
import type { Value } from '../../../src/base/sqlite.js';
import type { Answer } from './verdict.js';

const BATCH_ROWS = 2000;
const CACHE_MB = 32;

export type Known = Answer &
  Readonly<{
    key: string;
    url: string;
    reason: string | null;
    reasonCode: string | null;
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
  known: ['key', 'url', 'outcome', 'status', 'reason', 'reasonCode', 'causeCode', 'next', 'nextFragment', 'probed'],
  links: ['key', 'fragment', 'source', 'text'],
  targets: ['key', 'fragment', 'url'],
  asks: ['key', 'fragment', 'url'],
  missing: ['key', 'fragment'],
} as const;
type Rows = { known: Known; links: Link; targets: Target; asks: Target; missing: Omit<Target, 'url'> };
type Name = keyof Rows;
const KEYS: Record<Name, string> = {
  known: 'key',
  links: 'key, fragment, source',
  targets: 'key, fragment',
  asks: 'key, fragment',
  missing: 'key, fragment',
};
const SCHEMA = (Object.keys(COLUMNS) as Name[])
  .map((name) => `CREATE TABLE ${name} (${COLUMNS[name].join()}, PRIMARY KEY (${KEYS[name]})) WITHOUT ROWID;`)
  .join('');

export class LinkTable {
  readonly #db = new Scratch(SCHEMA, CACHE_MB);

  /** A later answer replaces an earlier. Of other rows the first stays. */
  add<Table extends Name>(name: Table, row: Rows[Table]): void {
    const values = COLUMNS[name].map((column) => storable(row[column as keyof Rows[Table]] as Value));
    if (name === 'known') this.#db.replace(name, ...values);
    else this.#db.add(name, ...values);
  }

  known(key: string): Known | undefined {
    return this.#db.all<Known>('SELECT * FROM known WHERE key = ?', key)[0];
  }

  /** In the order of their keys. */
  *each(name: 'targets' | 'asks'): Iterable<Target> {
    const sql = `SELECT * FROM ${name} WHERE (key, fragment) > (?, ?) ORDER BY key, fragment LIMIT ${BATCH_ROWS}`;
    for (let rows = this.#db.all<Target>(sql, '', ''); rows.length > 0; ) {
      yield* rows;
      const last = rows.at(-1) as Target;
      rows = this.#db.all<Target>(sql, last.key, last.fragment);
    }
  }

  clearAsks(): void {
    this.#db.exec('DELETE FROM asks');
  }

  fragmentsAsked(key: string): string[] {
    return this.#db.all<Target>('SELECT fragment FROM asks WHERE key = ?', key).map(({ fragment }) => fragment);
  }

  isMissing(key: string, fragment: string): boolean {
    return this.#db.all('SELECT 1 FROM missing WHERE key = ? AND fragment = ?', key, fragment).length > 0;
  }

  /** The first pages that link to the target with one of the fragments, and how many there are. */
  sources(key: string, fragments: readonly string[], limit: number): { from: Source[]; fromCount: number } {
    const rows = this.#db.all<Source & { total: number }>(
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
}

/** SQLite's text ends at a NUL, and half a surrogate pair is not UTF-8. */
function storable(value: Value): Value {
  return typeof value === 'string' ? value.replace(/[\0\p{Cs}]/gu, '\ufffd') : value;
}
