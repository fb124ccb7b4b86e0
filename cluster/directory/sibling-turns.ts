// A shard's turns at its hosts, among the crawl in DIR and those in DIR/crawls/ID.
//
// The first of the latter to run makes the table. Until then the crawl in DIR only watches for it, and for that a new
// table gives out no turn at first. While no other crawl runs, turns with short rests do not go through the table.
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import type Database from 'libsql';
import { codeOf, messageOf, orUndefined, ShoalError } from '../../src/base/errors.js';
import { packageFile } from '../../src/base/package-file.js';
import type { HostTurns } from '../../src/ports/host-turns.js';
import { inodeOf } from './identity.js';
import { CRAWLS, MANIFEST, SHARDS } from './layout.js';
import { type Entrant, SHORT_REST_MS, TurnTable } from './turn-table.js';

const TABLE = '.host-turns';
const LOOK_EVERY_MS = 250;
const PRUNE_EVERY_MS = 60_000;
const OWN_CRAWL = '';
// The time that the crawl in DIR is given to find a new table.
const NEW_TABLE_MS = 1000;
// Of the long rests that began before there was a table, the latest so many are remembered.
const MAX_ENDED = 10_000;

export class SiblingTurns implements HostTurns {
  readonly #path: string;
  readonly #makesTable: boolean;
  readonly #entrant: Entrant;
  readonly #open = new Map<string, { count: number; restMs: number }>();
  /** The turns whose end the table has yet to hear of. */
  readonly #ended = new Map<string, { atMs: number; restMs: number }>();
  readonly #timer = setInterval(() => orUndefined(() => this.#look()), LOOK_EVERY_MS).unref();
  #table?: TurnTable;
  #inode?: string;
  #isShared: boolean;
  #isAlone = false;
  #prunedAtMs = 0;

  constructor(dir: string, shard: string) {
    const path = orUndefined(() => realpathSync(dir)) ?? dir;
    const parent = dirname(path);
    this.#makesTable = basename(parent) === CRAWLS && existsSync(join(dirname(parent), MANIFEST));
    this.#path = join(this.#makesTable ? parent : join(path, CRAWLS), TABLE);
    this.#isShared = this.#makesTable || existsSync(this.#path);
    const hasRun = () => existsSync(join(dirname(dirname(this.#path)), SHARDS));
    this.#entrant = {
      crawl: this.#makesTable ? basename(path) : OWN_CRAWL,
      shard,
      unaware: () => (hasRun() ? { crawl: OWN_CRAWL, untilMs: Date.now() + NEW_TABLE_MS } : undefined),
    };
  }

  begin(host: string, restMs: number): number {
    const waitMs = this.#lists(restMs) ? this.#take(host, restMs) : 0;
    if (waitMs > 0) return waitMs;
    this.#ended.delete(host);
    const open = this.#open.get(host);
    this.#open.set(host, { count: (open?.count ?? 0) + 1, restMs: Math.max(open?.restMs ?? 0, restMs) });
    return 0;
  }

  end(host: string): void {
    const open = this.#open.get(host);
    if (!open || --open.count > 0) return;
    this.#open.delete(host);
    if (!this.#lists(open.restMs) && open.restMs <= SHORT_REST_MS) return;
    this.#ended.set(host, { atMs: Date.now(), restMs: open.restMs });
    // Where the table is busy, the next look tells it.
    if (this.#isShared) orUndefined(() => this.#tellEnded());
    else if (this.#ended.size > MAX_ENDED) this.#ended.delete(this.#ended.keys().next().value as string);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#leave();
  }

  #lists(restMs: number): boolean {
    return this.#isShared && (!this.#isAlone || restMs > SHORT_REST_MS);
  }

  #take(host: string, restMs: number): number {
    try {
      return this.#joined().take(host, restMs);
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
    if (table.hasCompany()) {
      if (this.#isAlone) table.declare([...this.#open]);
      this.#isAlone = false;
    } else {
      this.#isAlone ||= table.goAlone();
    }
    if (Date.now() - this.#prunedAtMs < PRUNE_EVERY_MS) return;
    table.prune();
    this.#prunedAtMs = Date.now();
  }

  #joined(): TurnTable {
    if (this.#table) return this.#table;
    const Sqlite: typeof Database = createRequire(packageFile('package.json'))('libsql');
    const database = new Sqlite(this.#path);
    try {
      const table = new TurnTable(database, this.#entrant);
      table.declare([...this.#open, ...this.#ended]);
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
    this.#isAlone = false;
  }
}
