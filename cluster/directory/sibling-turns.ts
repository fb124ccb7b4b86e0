// A shard's turns at its hosts, among the crawl in DIR and those in DIR/crawls/ID.
//
// The first of the latter to run makes the table. Until then the crawl in DIR only watches for it. It then declares
// what it has open, and for that a new table gives out no turn at first.
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import type Database from 'libsql';
import { codeOf, messageOf, orUndefined, ShoalError } from '../../src/base/errors.js';
import { packageFile } from '../../src/base/package-file.js';
import type { HostTurns } from '../../src/ports/host-turns.js';
import { inodeOf } from './identity.js';
import { MANIFEST } from './layout.js';
import { TurnTable } from './turn-table.js';

const CRAWLS = 'crawls';
const TABLE = '.host-turns';
const LOOK_EVERY_MS = 250;
const PRUNE_EVERY_MS = 60_000;
const NEW_TABLE_MS = 2000;
// A shorter rest is over before a new table gives out a turn. Of the longer ones, the latest so many are remembered.
const LONG_REST_MS = 1500;
const MAX_ENDED = 10_000;

export class SiblingTurns implements HostTurns {
  readonly #path: string;
  readonly #makesTable: boolean;
  readonly #open = new Map<string, { count: number; restMs: number }>();
  /** The turns whose end the table has yet to hear of. */
  readonly #ended = new Map<string, { atMs: number; restMs: number }>();
  readonly #timer = setInterval(() => orUndefined(() => this.#look()), LOOK_EVERY_MS).unref();
  #table?: TurnTable;
  #inode?: string;
  #isShared: boolean;
  #prunedAtMs = 0;

  constructor(
    dir: string,
    private readonly shardId: string,
  ) {
    const path = orUndefined(() => realpathSync(dir)) ?? dir;
    const parent = dirname(path);
    this.#makesTable = basename(parent) === CRAWLS && existsSync(join(dirname(parent), MANIFEST));
    this.#path = join(this.#makesTable ? parent : join(path, CRAWLS), TABLE);
    this.#isShared = this.#makesTable || existsSync(this.#path);
  }

  begin(host: string, restMs: number): number {
    const waitMs = this.#isShared ? this.#take(host, restMs) : 0;
    if (waitMs > 0) return waitMs;
    this.#ended.delete(host);
    this.#open.set(host, { count: (this.#open.get(host)?.count ?? 0) + 1, restMs });
    return 0;
  }

  end(host: string): void {
    const open = this.#open.get(host);
    if (!open || --open.count > 0) return;
    this.#open.delete(host);
    if (!this.#isShared && open.restMs < LONG_REST_MS) return;
    this.#ended.set(host, { atMs: Date.now(), restMs: open.restMs });
    // Where the table is busy, the next look tells it.
    if (this.#isShared) orUndefined(() => this.#tellEnded());
    else if (this.#ended.size > MAX_ENDED) this.#ended.delete(this.#ended.keys().next().value as string);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#leave();
  }

  #take(host: string, restMs: number): number {
    try {
      const table = this.#joined();
      const ageMs = Date.now() - table.madeAtMs;
      return ageMs >= 0 && ageMs < NEW_TABLE_MS ? NEW_TABLE_MS - ageMs : table.take(host, restMs);
    } catch (error) {
      if (codeOf(error)?.startsWith('SQLITE_BUSY')) return LOOK_EVERY_MS;
      const message = `The crawls cannot take turns through ${this.#path}: ${messageOf(error)}. See that its disk has room, delete it, and go on.`;
      throw new ShoalError('TURNS_FAILED', 'halted', message, { cause: error });
    }
  }

  #look(): void {
    const inode = existsSync(this.#path) ? inodeOf(this.#path) : undefined;
    if (inode !== this.#inode) this.#leave();
    this.#isShared = this.#makesTable || inode !== undefined;
    if (!this.#isShared) return;
    const table = this.#joined();
    this.#tellEnded();
    if (Date.now() - this.#prunedAtMs < PRUNE_EVERY_MS) return;
    table.prune();
    this.#prunedAtMs = Date.now();
  }

  #joined(): TurnTable {
    if (this.#table) return this.#table;
    const Sqlite: typeof Database = createRequire(packageFile('package.json'))('libsql');
    const database = new Sqlite(this.#path);
    try {
      const table = new TurnTable(database, this.shardId);
      for (const [host, { restMs }] of [...this.#open, ...this.#ended]) table.declare(host, restMs);
      this.#inode = inodeOf(this.#path);
      this.#table = table;
      return table;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  #tellEnded(): void {
    const table = this.#joined();
    for (const [host, { atMs }] of this.#ended) {
      table.release(host, atMs);
      this.#ended.delete(host);
    }
  }

  #leave(): void {
    orUndefined(() => this.#table?.close());
    this.#table = undefined;
  }
}
