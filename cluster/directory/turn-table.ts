// Who has each host, and who is next: an SQLite file that sibling crawls share. Each step is one transaction.
//
// Invariant: one owner has a host at a time, and another gets it only after the longer of their two rests. Owners that
// wait are served in the order that they came, and an owner cannot go again while another waits.
import type Database from 'libsql';
import { BoundedCache } from '../../src/base/bounded-cache.js';
import { identify, isAlive } from './identity.js';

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
  CREATE TABLE IF NOT EXISTS made (atMs);
  CREATE TABLE IF NOT EXISTS turns (host PRIMARY KEY, owner, isOpen, atMs, restMs) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS line (host, owner, sinceMs, askedAtMs, untilMs, PRIMARY KEY (host, owner)) WITHOUT ROWID`;

/** `atMs` is when it began while it is open, and then when it ended. */
type Turn = { owner: string; isOpen: number; atMs: number; restMs: number };
type Place = { owner: string; sinceMs: number; askedAtMs: number; untilMs: number };

export class TurnTable {
  readonly madeAtMs: number;
  readonly #owner: string;
  readonly #statements = new Map<string, Database.Statement<unknown[]>>();
  readonly #seenAliveAtMs = new BoundedCache<string, number>(1000);

  /** `name` tells the owners within one process apart. */
  constructor(
    private readonly database: Database.Database,
    name: string,
  ) {
    this.#owner = JSON.stringify({ ...identify(process.pid), name });
    // What a power cut loses is worthless by then.
    database.exec(`PRAGMA busy_timeout = ${BUSY_WAIT_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF`);
    this.madeAtMs = this.#atOnce(() => {
      database.exec(SCHEMA);
      this.#run('INSERT INTO made SELECT ? WHERE NOT EXISTS (SELECT 1 FROM made)', Date.now());
      return (this.#sql('SELECT atMs FROM made').get() as { atMs: number }).atMs;
    });
  }

  /** 0 where the host is now ours, and otherwise when to ask again. */
  take(host: string, restMs: number): number {
    return this.#atOnce(() => {
      const nowMs = Date.now();
      const line = this.#sql('SELECT * FROM line WHERE host = ? ORDER BY sinceMs, owner').all([host]) as Place[];
      const first = line.find(({ owner, untilMs }) => owner === this.#owner || untilMs > nowMs);
      const isNext = first === undefined || first.owner === this.#owner;
      const waitMs = this.#waitMs(host, restMs, nowMs) || (isNext ? 0 : MIN_POLL_MS);
      const place = line.find(({ owner }) => owner === this.#owner);
      if (waitMs === 0) {
        if (place) this.#run('DELETE FROM line WHERE host = ? AND owner = ?', host, this.#owner);
        this.#run('REPLACE INTO turns VALUES (?, ?, 1, ?, ?)', host, this.#owner, nowMs, restMs);
        return 0;
      }
      const patienceMs = within(2 * (nowMs - (place?.askedAtMs ?? nowMs)), MIN_PATIENCE_MS, MAX_PATIENCE_MS);
      const sinceMs = place?.sinceMs ?? nowMs;
      this.#run('REPLACE INTO line VALUES (?, ?, ?, ?, ?)', host, this.#owner, sinceMs, nowMs, nowMs + patienceMs);
      return Math.min(Math.ceil(waitMs), MAX_POLL_MS);
    });
  }

  /** Notes a turn that was taken before the table was there. */
  declare(host: string, restMs: number): void {
    this.#run('INSERT OR IGNORE INTO turns VALUES (?, ?, 1, ?, ?)', host, this.#owner, Date.now(), restMs);
  }

  release(host: string, endedAtMs: number): void {
    this.#run('UPDATE turns SET isOpen = 0, atMs = ? WHERE host = ? AND owner = ?', endedAtMs, host, this.#owner);
  }

  prune(): void {
    const nowMs = Date.now();
    for (const row of this.#sql('SELECT DISTINCT owner FROM turns WHERE isOpen').all() as Pick<Turn, 'owner'>[])
      if (!this.#lives(row.owner, nowMs)) this.#releaseAll(row.owner, nowMs);
    this.#run('DELETE FROM turns WHERE NOT isOpen AND atMs + restMs < ?', nowMs - KEEP_MS);
    this.#run('DELETE FROM line WHERE untilMs < ?', nowMs - KEEP_MS);
  }

  close(): void {
    try {
      this.#releaseAll(this.#owner, Date.now());
      this.#run('DELETE FROM line WHERE owner = ?', this.#owner);
    } finally {
      this.database.close();
    }
  }

  #waitMs(host: string, restMs: number, nowMs: number): number {
    const turn = this.#sql('SELECT * FROM turns WHERE host = ?').get([host]) as Turn | undefined;
    if (!turn || turn.owner === this.#owner) return 0;
    if (!turn.isOpen) return Math.max(0, turn.atMs + Math.max(turn.restMs, restMs) - nowMs);
    // Nobody knows when a dead owner's request ended, so the rest counts from now.
    if (!this.#lives(turn.owner, nowMs)) this.#releaseAll(turn.owner, nowMs);
    return within((nowMs - turn.atMs) / 4, MIN_POLL_MS, MAX_POLL_MS);
  }

  #releaseAll(owner: string, nowMs: number): void {
    this.#run('UPDATE turns SET isOpen = 0, atMs = ? WHERE isOpen AND owner = ?', nowMs, owner);
  }

  #lives(owner: string, nowMs: number): boolean {
    if (nowMs - (this.#seenAliveAtMs.get(owner) ?? 0) < ALIVE_FOR_MS) return true;
    if (!isAlive(JSON.parse(owner))) return false;
    this.#seenAliveAtMs.set(owner, nowMs);
    return true;
  }

  #atOnce<T>(step: () => T): T {
    return this.database.transaction(step).immediate() as T;
  }

  #run(text: string, ...values: (string | number)[]): void {
    this.#sql(text).run(values);
  }

  #sql(text: string): Database.Statement<unknown[]> {
    const statement = this.#statements.get(text) ?? this.database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }
}

const within = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
