// Once a shard has tables, each commit names the records that it changes, so that an update reads only those.
//
// Invariant: a commit's mark is in that commit, and names the meta row before and after it. So marks are believed only
// where they form an unbroken chain. After a repair, a restored store or a shoal that leaves none, all records are read.
import { hash } from 'node:crypto';
import { END, type Store, scanAll, type Write } from '../../src/ports/store.js';
import { COMMIT_PREFIX, fromSortable, kindOfKey, MARK_PREFIX, META_KEY, sortable } from '../model/keys.js';
import type { Meta } from '../model/meta.js';

// Hours of crawling. Older marks go even if no question has used them.
const MAX_MARKS = 65_536;
const DELETES_A_COMMIT = 64;
// What an update holds in memory. It takes the marks in as many rounds as that needs.
const MAX_KEYS = 200_000;

/** A store as of one commit. */
export type Moment = Readonly<{ commit: number; state: string }>;
type Mark = Readonly<{ before: string; after: string; keys: string[] }>;

const keyOf = (commit: number): string => MARK_PREFIX + sortable(commit);
const stateOf = (metaRow: string | undefined): string => hash('sha1', metaRow ?? '', 'base64url');

export async function momentOf(store: Store): Promise<Moment & Readonly<{ meta?: Meta }>> {
  const [row] = await store.getMany([META_KEY]);
  const meta: Meta | undefined = row === undefined ? undefined : JSON.parse(row);
  return { commit: meta?.commit ?? 0, state: stateOf(row), meta };
}

/** The records that changed after `from`, in order, and the moment that they lead to. `undefined` for a broken chain. */
export async function markedSince(store: Store, from: Moment, to: Moment) {
  const keys = new Set<string>();
  let { commit, state } = from;
  for await (const rows of scanAll(store, keyOf(commit + 1), keyOf(to.commit + 1), 8)) {
    for (const [, row] of rows) {
      const mark: Mark = JSON.parse(row);
      if (mark.before !== state) return undefined;
      [commit, state] = [commit + 1, mark.after];
      for (const key of mark.keys) keys.add(key);
    }
    if (keys.size >= MAX_KEYS) break;
  }
  return state === to.state || keys.size >= MAX_KEYS ? { keys: [...keys].sort(), commit, state } : undefined;
}

/** A running shard's store. */
export class MarkingStore implements Store {
  #lastCommit: Promise<unknown> = Promise.resolve();

  /** `usedUpTo` is the last commit that the tables have. Without tables, no mark is left until `startMarking`. */
  static async on(store: Store, usedUpTo: number | undefined): Promise<MarkingStore> {
    const [first] = await store.scan(MARK_PREFIX, MARK_PREFIX + END, 1);
    const [metaRow] = await store.getMany([META_KEY]);
    return new MarkingStore(store, usedUpTo, metaRow, first && fromSortable(first[0].slice(MARK_PREFIX.length)));
  }

  private constructor(
    private readonly store: Store,
    public usedUpTo: number | undefined,
    private metaRow: string | undefined,
    private oldest: number | undefined,
  ) {}

  /** Resolves once every commit that can still end has a mark. */
  async startMarking(): Promise<void> {
    if (this.usedUpTo !== undefined) return;
    this.usedUpTo = 0;
    await this.#lastCommit.catch(() => {});
  }

  commit(writes: readonly Write[]): Promise<void> {
    const before = this.metaRow;
    this.metaRow = writes.find(([key]) => key === META_KEY)?.[1]?.toString() ?? before;
    const isIdle = this.usedUpTo === undefined && this.oldest === undefined;
    const committed = this.store.commit(isIdle ? writes : writes.concat(this.#marksFor(writes, before)));
    this.#lastCommit = committed;
    return committed;
  }

  #marksFor(writes: readonly Write[], before: string | undefined): Write[] {
    const numbered = writes.find(([key, value]) => key.startsWith(COMMIT_PREFIX) && value !== undefined);
    if (!numbered) return [];
    const commit = fromSortable(numbered[0].slice(COMMIT_PREFIX.length));
    const marks: Write[] = [];
    const lastSpent = Math.min(commit - 1, Math.max(this.usedUpTo ?? commit, commit - MAX_MARKS));
    let oldest = this.oldest ?? commit;
    while (oldest <= lastSpent && marks.length < DELETES_A_COMMIT) marks.push([keyOf(oldest++), undefined]);
    this.oldest = this.usedUpTo === undefined && oldest === commit ? undefined : oldest;
    if (this.usedUpTo === undefined) return marks;
    // A page's links change only with its record.
    const keys = writes.map(([key]) => key).filter((key) => kindOfKey(key) === 'record');
    const mark: Mark = { before: stateOf(before), after: stateOf(this.metaRow), keys };
    return [...marks, [keyOf(commit), JSON.stringify(mark)]];
  }

  getMany(keys: readonly string[]) {
    return this.store.getMany(keys);
  }

  scan(from: string, to: string, limit: number) {
    return this.store.scan(from, to, limit);
  }

  close() {
    return this.store.close();
  }
}
