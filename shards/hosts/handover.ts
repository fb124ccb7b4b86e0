// The pages that a program is owed by the library's `crawl`, as a queue in the shard's store.
//
// Invariant: a page's entry is committed with its record, and is removed only once the program has finished with it.
// So a crash can repeat a page, and never lose one.
import { END, keyAfter, scanAll } from '../../src/ports/store.js';
import type { Settings } from '../../src/settings/settings.js';
import { HANDOVER_PREFIX, sortable } from '../model/keys.js';
import { outcomeOf, type UrlRecord } from '../model/record.js';
import { isDue } from '../policy/render-due.js';
import { isMereGuess } from '../policy/sitemap-claims.js';
import type { WriteBuffer } from '../store/write-buffer.js';

// With this many unread, no page is asked for. Fewer would leave a quick reader waiting for commits.
export const MAX_UNREAD = 64;

/** `outcomes` are those of the pages to hand over. `onPage` hears that there is one more. */
export type HandoverWish = Readonly<{ outcomes: readonly string[]; onPage(): void }>;
export type Owed = Readonly<{ url: string; done(): void }>;

export class Handover {
  unread = 0;
  #from = HANDOVER_PREFIX;
  #isClosed = false;
  readonly #waiting = new Set<{ stir(): void }>();

  constructor(
    private readonly writeBuffer: WriteBuffer,
    private readonly wish: HandoverWish,
    private readonly onEmpty: () => void,
  ) {}

  async load(): Promise<void> {
    for await (const rows of scanAll(this.writeBuffer.store, HANDOVER_PREFIX, HANDOVER_PREFIX + END, MAX_UNREAD))
      this.unread += rows.length;
  }

  /** Where it gives true, the actor is stirred once there is room. */
  holdsBack(actor: { stir(): void }): boolean {
    if (this.unread < MAX_UNREAD || this.#isClosed) return false;
    this.#waiting.add(actor);
    return true;
  }

  /** Called in the transaction that changes the record. */
  note(before: UrlRecord | undefined, after: UrlRecord | undefined, settings: Settings): void {
    const version = this.#versionOf(after, settings);
    if (!after || version === undefined || version === this.#versionOf(before, settings)) return;
    const entry = `${HANDOVER_PREFIX}${sortable(this.writeBuffer.meta.nextSequence())} ${after.url}`;
    this.writeBuffer.setEntry(HANDOVER_PREFIX, entry, true);
    this.unread++;
    this.wish.onPage();
  }

  /** The next few, whose records and bodies are on disk. None is given twice in one run. */
  async take(): Promise<Owed[]> {
    if (this.unread === 0) return [];
    const scan = () => this.writeBuffer.store.scan(this.#from, HANDOVER_PREFIX + END, MAX_UNREAD);
    let rows = await scan();
    if (rows.length === 0) rows = await this.writeBuffer.committed().then(scan);
    const last = rows.at(-1);
    if (last) this.#from = keyAfter(last[0]);
    return rows.map(([entry]) => ({ url: entry.slice(entry.indexOf(' ') + 1), done: () => this.#remove(entry) }));
  }

  close(): void {
    this.#isClosed = true;
    this.#stirAll();
  }

  #remove(entry: string): void {
    if (this.#isClosed) return;
    this.writeBuffer.setEntry(HANDOVER_PREFIX, entry, false);
    if (--this.unread < MAX_UNREAD) this.#stirAll();
    if (this.unread === 0) this.onEmpty();
  }

  #stirAll(): void {
    for (const actor of this.#waiting) actor.stir();
    this.#waiting.clear();
  }

  /** Absent while the record is not one to hand over. A page that waits for the browser is not, yet. */
  #versionOf(record: UrlRecord | undefined, settings: Settings): string | undefined {
    if (!record) return undefined;
    const outcome = outcomeOf(record);
    const version = `${outcome} ${record.result?.stamp}`;
    return this.wish.outcomes.includes(outcome) && !isMereGuess(record) && !isDue(record, settings)
      ? version
      : undefined;
  }
}
