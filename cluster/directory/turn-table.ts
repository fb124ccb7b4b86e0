// Who has each host, and who is next: an SQLite file that sibling crawls share. Each step is one transaction.
//
// Invariant: one owner has a host at a time, and another gets it only after the longer of their two rests. Owners that
// wait are served in the order that they came, and an owner cannot go again while another waits.
//
// An owner that is alone leaves its turns with short rests unlisted. No other crawl gets any turn until that owner has
// listed what it has open, or has died, and a short rest has passed.
import type Database from 'libsql';
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { identify, isAlive } from './identity.js';

/** The longest rest that counts as short. The default delay is one. */
export const SHORT_REST_MS = 1100;

// A transaction takes microseconds, but its process may be put aside for a while.
const BUSY_WAIT_MS = 100;
const MIN_POLL_MS = 25;
const MAX_POLL_MS = 1000;
// A place in the line lapses unless it is asked for again. An owner that is slow to come back is given longer.
const MIN_PATIENCE_MS = 2 * MAX_POLL_MS;
const MAX_PATIENCE_MS = 60_000;
const ALIVE_FOR_MS = 1000;
// Rows are deleted this long after they last mattered, which bounds the file by the hosts of that time.
const KEEP_MS = 10 * 60_000;

const SCHEMA = `
  CREATE TABLE owners (owner PRIMARY KEY, crawl, isAlone) WITHOUT ROWID;
  CREATE TABLE unlisted (crawl PRIMARY KEY, untilMs) WITHOUT ROWID;
  CREATE TABLE turns (host PRIMARY KEY, owner, crawl, isOpen, atMs, restMs) WITHOUT ROWID;
  CREATE TABLE line (host, owner, sinceMs, askedAtMs, untilMs, PRIMARY KEY (host, owner)) WITHOUT ROWID`;

type Owner = { owner: string; crawl: string; isAlone: number };
/** `atMs` is when it began while it is open, and then when it ended. */
type Turn = { owner: string; isOpen: number; atMs: number; restMs: number };
type Place = { owner: string; sinceMs: number; askedAtMs: number; untilMs: number };
type Value = string | number;

export type Entrant = Readonly<{
  crawl: string;
  shard: string;
  /** Asked by whoever makes the table: a crawl that may be asking hosts without knowing of it, and until when. */
  unaware(): Readonly<{ crawl: string; untilMs: number }> | undefined;
}>;

export class TurnTable {
  readonly #owner: string;
  readonly #crawl: string;
  readonly #statements = new Map<string, Database.Statement<unknown[]>>();
  readonly #seenAliveAtMs = new BoundedCache<string, number>(1000);

  constructor(
    private readonly database: Database.Database,
    { crawl, shard, unaware }: Entrant,
  ) {
    this.#owner = JSON.stringify({ ...identify(process.pid), crawl, shard });
    this.#crawl = crawl;
    database.exec(`PRAGMA busy_timeout = ${BUSY_WAIT_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL`);
    this.#atOnce(() => {
      if (this.#all('SELECT name FROM sqlite_schema').length === 0) {
        database.exec(SCHEMA);
        const other = unaware();
        if (other) this.#noteUnlisted(other.crawl, other.untilMs);
      }
      this.#run('REPLACE INTO owners VALUES (?, ?, 0)', this.#owner, crawl);
    });
  }

  /** 0 where the host is now ours, and otherwise when to ask again. */
  take(host: string, restMs: number): number {
    return this.#atOnce(() => {
      const nowMs = Date.now();
      const line = this.#all<Place>('SELECT * FROM line WHERE host = ? ORDER BY sinceMs, owner', host);
      const first = line.find(({ owner, untilMs }) => owner === this.#owner || untilMs > nowMs);
      const isNext = first === undefined || first.owner === this.#owner;
      const waitMs =
        this.#unlistedWaitMs(restMs, nowMs) || this.#waitMs(host, restMs, nowMs) || (isNext ? 0 : MIN_POLL_MS);
      const place = line.find(({ owner }) => owner === this.#owner);
      if (waitMs === 0) {
        if (place) this.#run('DELETE FROM line WHERE host = ? AND owner = ?', host, this.#owner);
        this.#run('REPLACE INTO turns VALUES (?, ?, ?, 1, ?, ?)', host, this.#owner, this.#crawl, nowMs, restMs);
        return 0;
      }
      const patienceMs = within(2 * (nowMs - (place?.askedAtMs ?? nowMs)), MIN_PATIENCE_MS, MAX_PATIENCE_MS);
      const sinceMs = place?.sinceMs ?? nowMs;
      this.#run('REPLACE INTO line VALUES (?, ?, ?, ?, ?)', host, this.#owner, sinceMs, nowMs, nowMs + patienceMs);
      return Math.min(Math.ceil(waitMs), MAX_POLL_MS);
    });
  }

  release(host: string, endedAtMs: number): void {
    this.#run('UPDATE turns SET isOpen = 0, atMs = ? WHERE host = ? AND owner = ?', endedAtMs, host, this.#owner);
  }

  hasCompany(): boolean {
    return this.#others(Date.now()).length > 0;
  }

  /** Succeeds where no other crawl runs, and no host still rests from one. */
  goAlone(): boolean {
    return this.#atOnce(() => {
      const nowMs = Date.now();
      if (this.#others(nowMs).length > 0 || this.#unlistedWaitMs(0, nowMs) > 0) return false;
      const resting = 'SELECT 1 FROM turns WHERE crawl != ? AND (isOpen OR atMs + max(restMs, ?) > ?) LIMIT 1';
      if (this.#all(resting, this.#crawl, SHORT_REST_MS, nowMs).length > 0) return false;
      this.#run('DELETE FROM turns WHERE owner = ? AND restMs <= ?', this.#owner, SHORT_REST_MS);
      this.#run('UPDATE owners SET isAlone = 1 WHERE owner = ?', this.#owner);
      return true;
    });
  }

  /** Lists the turns that were taken without the table, and ends being alone. */
  declare(turns: readonly (readonly [host: string, turn: { restMs: number }])[]): void {
    this.#atOnce(() => {
      const nowMs = Date.now();
      for (const [host, { restMs }] of turns)
        this.#run('REPLACE INTO turns VALUES (?, ?, ?, 1, ?, ?)', host, this.#owner, this.#crawl, nowMs, restMs);
      this.#endAlone(this.#owner, nowMs);
    });
  }

  prune(): void {
    const beforeMs = Date.now() - KEEP_MS;
    for (const { owner } of this.#all<Owner>('SELECT owner FROM owners')) this.#isHere(owner, Date.now());
    this.#run('DELETE FROM turns WHERE NOT isOpen AND atMs + restMs < ?', beforeMs);
    this.#run('DELETE FROM line WHERE untilMs < ?', beforeMs);
    this.#run('DELETE FROM unlisted WHERE untilMs < ?', beforeMs);
  }

  close(): void {
    try {
      this.#remove(this.#owner, Date.now());
    } finally {
      this.database.close();
    }
  }

  #unlistedWaitMs(restMs: number, nowMs: number): number {
    const query = `SELECT (SELECT max(untilMs) FROM unlisted WHERE crawl != ?1) AS untilMs,
      (SELECT owner FROM owners WHERE isAlone AND crawl != ?1) AS loner`;
    const { untilMs, loner } = this.#sql(query).get([this.#crawl]) as { untilMs: number | null; loner: string | null };
    if (loner !== null) {
      this.#isHere(loner, nowMs);
      return MIN_POLL_MS;
    }
    return untilMs === null ? 0 : Math.max(0, untilMs + Math.max(SHORT_REST_MS, restMs) - nowMs);
  }

  #waitMs(host: string, restMs: number, nowMs: number): number {
    const turn = this.#sql('SELECT * FROM turns WHERE host = ?').get([host]) as Turn | undefined;
    if (!turn || turn.owner === this.#owner) return 0;
    if (!turn.isOpen) return Math.max(0, turn.atMs + Math.max(turn.restMs, restMs) - nowMs);
    return this.#isHere(turn.owner, nowMs) ? within((nowMs - turn.atMs) / 4, MIN_POLL_MS, MAX_POLL_MS) : MIN_POLL_MS;
  }

  #others(nowMs: number): Owner[] {
    const others = this.#all<Owner>('SELECT * FROM owners WHERE crawl != ?', this.#crawl);
    return others.filter(({ owner }) => this.#isHere(owner, nowMs));
  }

  /** Removes one that has died. Nobody knows when its requests ended, so their rests count from now. */
  #isHere(owner: string, nowMs: number): boolean {
    if (nowMs - (this.#seenAliveAtMs.get(owner) ?? 0) < ALIVE_FOR_MS) return true;
    const lives = isAlive(JSON.parse(owner));
    if (lives) this.#seenAliveAtMs.set(owner, nowMs);
    else this.#remove(owner, nowMs);
    return lives;
  }

  /** In this order, it is safe to be cut off after any step. */
  #remove(owner: string, nowMs: number): void {
    this.#endAlone(owner, nowMs);
    this.#run('UPDATE turns SET isOpen = 0, atMs = ? WHERE isOpen AND owner = ?', nowMs, owner);
    this.#run('DELETE FROM line WHERE owner = ?', owner);
    this.#run('DELETE FROM owners WHERE owner = ?', owner);
  }

  #endAlone(owner: string, nowMs: number): void {
    const [loner] = this.#all<Owner>('SELECT * FROM owners WHERE isAlone AND owner = ?', owner);
    if (!loner) return;
    this.#noteUnlisted(loner.crawl, nowMs);
    this.#run('UPDATE owners SET isAlone = 0 WHERE owner = ?', owner);
  }

  #noteUnlisted(crawl: string, untilMs: number): void {
    this.#run('REPLACE INTO unlisted VALUES (?, ?)', crawl, untilMs);
  }

  #atOnce<T>(step: () => T): T {
    return this.database.transaction(step).immediate() as T;
  }

  #run(text: string, ...values: Value[]): void {
    this.#sql(text).run(values);
  }

  #all<Row>(text: string, ...values: Value[]): Row[] {
    return this.#sql(text).all(values) as Row[];
  }

  #sql(text: string): Database.Statement<unknown[]> {
    const statement = this.#statements.get(text) ?? this.database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }
}

const within = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
