// A crawl's tables, kept open from one request to the next until the crawl has moved on or nobody asks any more.
import { once } from 'node:events';
import type { PassName } from '../../answers/lists/derived.js';
import type { Client } from '../../client/client.js';
import { nextPassAtMs } from '../../client/rest.js';
import type { Tables } from '../../tables/tables.js';
import type { CrawlAccess } from './crawl-access.js';

// Over all crawls: this many stay open with this much each, and one pass runs at a time. A request keeps its own open.
const MAX_OPEN = 3;
const MEMORY_MB = 250;
const IDLE_MS = 5 * 60_000;
// The lists of a smaller crawl are made while its user waits.
const MIN_PREPARED_PAGES = 1000;

export type Preparation = Readonly<{ step: 'tables' | PassName | null; urls?: number; total?: number }>;
/** With `isLaterPage` the last tables do however old, so that the pages of one list fit together. */
export type Need = Readonly<{ pass?: PassName; isLaterPage?: boolean }>;
export type Lease = Readonly<{ tables: Tables; missing: ReadonlySet<string>; release(): void }>;

type Opened = {
  source: Client['catalog'];
  stamp: string;
  tables: Promise<Tables>;
  passes: Map<PassName, Promise<void>>;
  missing: Set<string>;
  users: number;
  workMs: number;
  restsUntilMs: number;
};

const byAccess = new WeakMap<CrawlAccess, OpenLists>();
/** The one that was used longest ago comes first. */
const holding = new Set<OpenLists>();
let lastPass: Promise<unknown> = Promise.resolve();

export function listsOf(access: CrawlAccess): OpenLists {
  const lists = byAccess.get(access) ?? new OpenLists(access);
  byAccess.set(access, lists);
  return lists;
}

class OpenLists {
  #opened?: Opened;
  #idle?: NodeJS.Timeout;
  readonly #jobs = new Map<Promise<unknown>, { now: Preparation }>();
  readonly #closing = new AbortController();
  readonly #closed = once(this.#closing.signal, 'abort');

  constructor(private readonly access: CrawlAccess) {}

  /** What requests are waiting for. */
  get preparation(): Preparation {
    return [...this.#jobs.values()][0]?.now ?? { step: null };
  }

  async lease({ pass, isLaterPage }: Need = {}): Promise<Lease> {
    const opened = await this.access.read((client) => this.#current(client, isLaterPage));
    const release = () => {
      opened.users--;
      this.#closeIfUnused(opened);
    };
    try {
      const tables = await opened.tables;
      if (pass) {
        if (!opened.passes.has(pass)) opened.passes.set(pass, this.#pass(opened, tables, pass));
        await opened.passes.get(pass);
      }
      return { tables, missing: opened.missing, release };
    } catch (error) {
      if (this.#opened === opened) this.#letGo();
      release();
      throw error;
    }
  }

  /** For when a crawl has ended, so that its lists are stored before anybody asks. */
  async prepare(): Promise<void> {
    try {
      const { state, fetched } = await this.access.read((client) => client.status());
      if (state === 'running' || state === 'paused' || fetched < MIN_PREPARED_PAGES) return;
      for (const pass of ['check', 'audit'] as const) (await this.lease({ pass })).release();
    } catch {
      // The request that needs the lists meets the fault again, and reports it.
    }
  }

  /** For good. Once it has resolved, nothing more is written to the crawl's directory. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#letGo();
    await Promise.allSettled(this.#jobs.keys());
  }

  async #current(client: Client, isLaterPage = false): Promise<Opened> {
    const { state, byOutcome, byStatus, bytes, rechecks, shards } = await client.status();
    this.#closing.signal.throwIfAborted();
    const stamp = JSON.stringify([state, byOutcome, byStatus, bytes, rechecks, shards.map((shard) => shard.state)]);
    const isGood = (old: Opened): boolean => {
      if (old.source !== client.catalog) return false;
      if (isLaterPage) return true;
      const isResting = state === 'running' && (this.#jobs.size > 0 || performance.now() < old.restsUntilMs);
      return isResting || (old.stamp === stamp && old.missing.size === 0);
    };
    const opened = this.#opened && isGood(this.#opened) ? this.#opened : this.#open(client, stamp);
    opened.users++;
    holding.delete(this);
    holding.add(this);
    for (const lists of [...holding].slice(0, -MAX_OPEN)) lists.#letGo();
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#letGo(), IDLE_MS).unref();
    return opened;
  }

  #open({ catalog: source }: Client, stamp: string): Opened {
    this.#letGo();
    const kept = { source, stamp, passes: new Map(), missing: new Set<string>(), users: 0, workMs: 0, restsUntilMs: 0 };
    const job = { now: { step: 'tables' } as Preparation };
    const onProgress = (urls: number, total: number) => {
      job.now = { step: 'tables', urls, total };
    };
    let made: Tables | undefined;
    const open = async (client: Client) => {
      // It is asked again where the crawl has ended under it.
      await made?.close();
      made = undefined;
      const { openTables } = await import('../../tables/tables.js');
      made = await openTables(client, {
        needs: 'facts',
        memoryMb: MEMORY_MB,
        onProgress,
        signal: this.#closing.signal,
      });
      return made;
    };
    const opening = this.#work(kept, open).catch(async (error: unknown) => {
      await made?.close();
      throw error;
    });
    this.#opened = Object.assign(kept, { tables: this.#track(job, opening) });
    return this.#opened;
  }

  async #pass(opened: Opened, tables: Tables, pass: PassName): Promise<void> {
    const { loadPass, runPass } = await import('../../answers/lists/derived.js');
    if (await loadPass(tables, pass)) return;
    const { signal } = this.#closing;
    // Closing does not wait for another crawl's pass.
    const done = Promise.race([lastPass, this.#closed]).then(() => {
      signal.throwIfAborted();
      return this.#work(opened, (client) => runPass(tables, pass, client, signal));
    });
    lastPass = Promise.allSettled([lastPass, done]).then(() => {});
    await this.#track({ now: { step: pass } }, done);
  }

  #track<Result>(job: { now: Preparation }, done: Promise<Result>): Promise<Result> {
    this.#jobs.set(done, job);
    return done.finally(() => this.#jobs.delete(done));
  }

  /** The longer the work takes, the longer its result stands in a running crawl. */
  async #work<Result>(opened: Omit<Opened, 'tables'>, work: (client: Client) => Promise<Result>): Promise<Result> {
    const startedMs = performance.now();
    const result = await this.access.read(async (client, missing) => {
      const made = await work(client);
      for (const shardId of missing) opened.missing.add(shardId);
      return made;
    });
    opened.workMs += performance.now() - startedMs;
    opened.restsUntilMs = nextPassAtMs(performance.now() - opened.workMs, performance.now());
    return result;
  }

  #letGo(): void {
    const opened = this.#opened;
    this.#opened = undefined;
    holding.delete(this);
    clearTimeout(this.#idle);
    if (opened) this.#closeIfUnused(opened);
  }

  #closeIfUnused(opened: Opened): void {
    // Whoever used them has heard why they did not open.
    if (opened !== this.#opened && opened.users === 0) opened.tables.then((tables) => tables.close()).catch(() => {});
  }
}
