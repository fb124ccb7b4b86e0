// A shard's one writer. Changes are made in memory, are read back at once, and reach the disk in groups.
//
// Invariant: a group is committed whole, after the WARC bytes that its records point to. So whenever the process
// dies, the store describes one moment of the crawl, and the WARC is at least as long as the store says.
import { ByteArena } from '../../src/base/byte-arena.js';
import { isDiskFull, ShoalError } from '../../src/base/errors.js';
import type { Cancel, Clock } from '../../src/ports/clock.js';
import { END, keyAfter, type Store, type Write } from '../../src/ports/store.js';
import type { WarcMark } from '../../src/warc/series.js';
import type { WarcWriter } from '../../src/warc/writer.js';
import { jsonOf } from '../model/found-links.js';
import { kindOfKey, META_KEY } from '../model/keys.js';
import type { Meta } from '../model/meta.js';
import type { UrlRecord } from '../model/record.js';
import { numbering } from './commit-numbers.js';
import type { KeyFilter } from './key-filter.js';
import { MetaOwner } from './meta-owner.js';
import { ParkedHeads } from './parked-heads.js';
import { RowCache } from './row-cache.js';

/** The most work that a crash can undo. */
const COMMIT_EVERY_MS = 250;
/** Callers that wait for a commit still share one, or a busy cluster would sync the disk for every batch. */
const URGENT_GAP_MS = 20;
// Past these the disk is not keeping up, and fetching waits for it.
const MAX_OPEN_ROWS = 50_000;
const MAX_OPEN_WARC_BYTES = 16 * 1024 * 1024;

/** `null` stands for a row that is known to be absent, and a string or a Buffer for one that is JSON. */
type Value = object | string | null;

const ENTRY = '0';

type Group = {
  readonly rows: Map<string, Value>;
  /** The keys of `rows` that belong to each queue, so that a scan need not search them all. */
  readonly queues: Map<string, string[]>;
  readonly waiters: { resolve(): void; reject(error: unknown): void }[];
  /** How many reads of the store began while this was the oldest group, and have yet to end. */
  readers: number;
  chargedBytes: number;
  readonly arena: ByteArena;
  next?: Group;
};

/** Gives one of the rows that a transaction named. */
export type Read = <Row>(key: string) => Row | undefined;

const newGroup = (): Group => ({
  rows: new Map(),
  queues: new Map(),
  waiters: [],
  readers: 0,
  chargedBytes: 0,
  arena: new ByteArena(),
  next: undefined,
});

export class WriteBuffer {
  readonly meta: MetaOwner;
  readonly parked = new ParkedHeads();
  commits = 0;
  onCommit: () => void = () => {};
  /** Set where a write to the WARC has failed. All that lies past this mark is torn, and no record points to it. */
  tornPast?: Readonly<{ mark: WarcMark | undefined }>;
  #open = newGroup();
  /** The group that is being committed, or else the open one. */
  #oldest = this.#open;
  /** The oldest group that a read may still look at. */
  #kept = this.#open;
  #openIsDirty = false;
  #timer?: { cancel: Cancel; atMs: number };
  #lastCommitMs = Number.NEGATIVE_INFINITY;
  #failure?: Readonly<{ error: unknown }>;
  readonly #cache = new RowCache();

  constructor(
    readonly store: Store,
    readonly warc: WarcWriter,
    meta: Meta,
    private readonly clock: Clock,
    private readonly onFailure: (error: unknown) => void,
    /** Given where the store is empty, so that every row there will ever be passes through this write buffer. */
    private readonly written?: KeyFilter,
  ) {
    this.meta = new MetaOwner(meta, () => this.touch());
  }

  get dirty(): boolean {
    return this.#openIsDirty || this.#oldest !== this.#open;
  }

  get congested(): boolean {
    return this.#open.rows.size > MAX_OPEN_ROWS || this.warc.pendingBytes > MAX_OPEN_WARC_BYTES;
  }

  /** What `charge` has counted, and has yet to be committed. */
  get chargedBytes(): number {
    return this.#open.chargedBytes + (this.#oldest === this.#open ? 0 : this.#oldest.chargedBytes);
  }

  /** Counts memory that the changes made so far hold until their commit. */
  charge(bytes: number): void {
    if (this.#openIsDirty) this.#open.chargedBytes += bytes;
  }

  /** Loads the rows, then runs `turn`. A turn is synchronous, so no other change can come between its reads and writes. */
  async transact<T>(keys: Iterable<string>, turn: (read: Read) => T): Promise<T> {
    this.#checkAlive();
    // Groups that are committed while we wait stay reachable from here, so a slow read cannot bring back an old row.
    const since = this.#oldest;
    const loaded = new Map<string, Value>();
    const missing: string[] = [];
    for (const key of keys) {
      if (loaded.has(key)) continue;
      const value = this.#inMemory(key);
      if (value === undefined) missing.push(key);
      loaded.set(key, value ?? null);
    }
    if (missing.length > 0) {
      since.readers++;
      const texts = await this.#guarded(this.store.getMany(missing));
      since.readers--;
      missing.forEach((key, index) => {
        if (latestIn(since, key) !== undefined) return;
        const json = texts[index];
        // A record may only have been read ahead.
        const value: Value = json === undefined ? null : kindOfKey(key) === 'record' ? json : JSON.parse(json);
        loaded.set(key, value);
        this.#cache.loaded(key, value, json);
      });
    }
    return turn(<Row>(key: string) => {
      let value = latestIn(since, key);
      if (value === undefined) value = loaded.get(key);
      if (value === undefined) throw new Error(`The row ${key} was read by a transaction that did not name it`);
      if (typeof value !== 'string') return rowOf<Row>(value);
      const row = this.#cache.parse(key, value);
      loaded.set(key, row);
      return row as Row;
    });
  }

  /** The record, if it can be had without waiting for the disk. */
  peek(recordKey: string): UrlRecord | undefined {
    return rowOf(this.#inMemory(recordKey) ?? null);
  }

  /** Whether a transaction would have to wait for this row. */
  mustLoad(key: string): boolean {
    return this.#inMemory(key) === undefined;
  }

  #inMemory(key: string): Value | undefined {
    const value = latestIn(this.#oldest, key);
    if (value !== undefined) return value;
    return this.written?.mayHave(key) === false ? null : this.#cache.get(key);
  }

  /** `undefined` deletes the row. The value must not be changed afterwards. */
  set(key: string, value: object | undefined): void {
    const isLinks = value !== undefined && kindOfKey(key) === 'links';
    const links = isLinks ? this.#open.arena.keep(jsonOf(value)) : undefined;
    this.#open.rows.set(key, links ?? value ?? null);
    this.touch();
    if (links) this.charge(links.length);
  }

  /** Adds or removes an entry of the queue whose keys start with `queue`. An entry is a key and nothing more. */
  setEntry(queue: string, key: string, present: boolean): void {
    const keys = this.#open.queues.get(queue);
    if (keys) keys.push(key);
    else this.#open.queues.set(queue, [key]);
    this.#open.rows.set(key, present ? ENTRY : null);
    this.parked.changed(queue, key, present);
    this.touch();
  }

  /** Calls `take` with all of a queue's entries in `[from, upTo)`, in order, before anything else can change them. */
  async scanQueue(queue: string, from: string, limit: number, take: (keys: string[], upTo: string) => void) {
    this.#checkAlive();
    const since = this.#oldest;
    since.readers++;
    const stored = await this.#guarded(this.store.scan(from, queue + END, limit));
    since.readers--;
    const last = stored.at(-1);
    const upTo = last && stored.length === limit ? keyAfter(last[0]) : queue + END;
    const keys = new Set(stored.map(([key]) => key));
    for (let group: Group | undefined = since; group; group = group.next) {
      for (const key of group.queues.get(queue) ?? []) {
        if (key < from || key >= upTo) continue;
        if (group.rows.get(key) === null) keys.delete(key);
        else keys.add(key);
      }
    }
    take([...keys].sort(), upTo);
  }

  touch(): void {
    if (this.#openIsDirty) return;
    this.#openIsDirty = true;
    this.#commitBy(this.clock.monotonicMs() + COMMIT_EVERY_MS);
  }

  /** Resolves once every change made so far is on disk. */
  async committed(): Promise<void> {
    this.#checkAlive();
    if (!this.dirty) return;
    const group = this.#openIsDirty ? this.#open : this.#oldest;
    if (this.#openIsDirty) this.#commitBy(this.#lastCommitMs + URGENT_GAP_MS);
    await new Promise<void>((resolve, reject) => group.waiters.push({ resolve, reject }));
  }

  /** Commits what is open, if it can, and takes no more. */
  async close(): Promise<void> {
    try {
      if (!this.#failure) await this.committed();
    } finally {
      this.#stop(new ShoalError('UNREACHABLE', 'halted', 'The shard has stopped. Try again once it is running.'));
    }
  }

  #commitBy(atMs: number): void {
    if (this.#failure || (this.#timer && this.#timer.atMs <= atMs)) return;
    this.#timer?.cancel();
    const cancel = this.clock.after(atMs - this.clock.monotonicMs(), () => {
      if (this.#oldest === this.#open) this.#guarded(this.#commit()).catch(() => {});
    });
    this.#timer = { cancel, atMs };
  }

  async #commit(): Promise<void> {
    const group = this.#open;
    group.next = newGroup();
    this.#open = group.next;
    this.#openIsDirty = false;
    this.#timer = undefined;

    const committedMark = this.meta.now.warc;
    const { pendingBytes } = this.warc;
    const sealed = this.warc.seal();
    const commit = this.meta.beginCommit(sealed.mark, pendingBytes);
    const writes: Write[] = [[META_KEY, JSON.stringify(this.meta.now)], ...numbering(commit)];
    for (const [key, value] of group.rows) {
      if (value !== null && value !== ENTRY) this.written?.add(key);
      if (value instanceof Buffer || value === ENTRY) writes.push([key, value]);
      else {
        const json = value === null ? undefined : JSON.stringify(value);
        writes.push([key, json]);
        this.#cache.written(key, value, json);
      }
    }
    try {
      await sealed.write();
    } catch (error) {
      this.tornPast = { mark: committedMark };
      throw error;
    }
    await this.store.commit(writes);

    this.#oldest = this.#open;
    this.#letGo();
    this.#lastCommitMs = this.clock.monotonicMs();
    this.commits++;
    this.#rearm();
    for (const waiter of group.waiters) waiter.resolve();
    this.onCommit();
  }

  /** A dead group that still pointed to the next would carry every later row into V8's old space. */
  #letGo(): void {
    while (this.#kept !== this.#oldest && this.#kept.readers === 0) {
      const group = this.#kept;
      this.#kept = group.next as Group;
      group.next = undefined;
      group.rows.clear();
      group.queues.clear();
      group.arena.release();
    }
  }

  /** The next group's timer may have gone off while this one was being written. */
  #rearm(): void {
    const timer = this.#timer;
    if (!timer) return;
    timer.cancel();
    this.#timer = undefined;
    this.#commitBy(timer.atMs);
  }

  /** After any failure of the disk, memory is ahead of it for good. Only a restart makes them agree. */
  async #guarded<T>(work: Promise<T>): Promise<T> {
    try {
      const result = await work;
      this.#checkAlive();
      return result;
    } catch (cause) {
      const error = isDiskFull(cause) ? diskFull(cause) : cause;
      if (this.#stop(error)) this.onFailure(error);
      throw error;
    }
  }

  #stop(error: unknown): boolean {
    if (this.#failure) return false;
    this.#failure = { error };
    this.#timer?.cancel();
    for (const waiter of [...this.#oldest.waiters, ...this.#open.waiters]) waiter.reject(error);
    return true;
  }

  #checkAlive(): void {
    if (this.#failure) throw this.#failure.error;
  }
}

function latestIn(since: Group, key: string): Value | undefined {
  let latest: Value | undefined;
  for (let group: Group | undefined = since; group; group = group.next) {
    const value = group.rows.get(key);
    if (value !== undefined) latest = value;
  }
  return latest;
}

function rowOf<Row>(value: Value): Row | undefined {
  return typeof value === 'string' || value instanceof Buffer
    ? JSON.parse(value.toString())
    : ((value ?? undefined) as Row);
}

function diskFull(cause: unknown): ShoalError {
  const message = 'The disk is full. Nothing is lost: free some space, then run the same command again.';
  return new ShoalError('DISK_FULL', 'halted', message, { cause });
}
