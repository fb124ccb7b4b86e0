// The queue of pages that wait for the browser, and the tabs that work through it. No host's turn is held meanwhile.
//
// Invariant: a page's entry is written in the commit that has its response, and removed in the one that has its DOM.
import { Chore, type Life } from '../../src/base/life.js';
import { keyAfter } from '../../src/ports/store.js';
import { RENDER_MARK_KEY, RENDER_PREFIX, rangeOfKey, TRUTH_START } from '../model/keys.js';
import type { UrlRecord } from '../model/record.js';
import { isDue } from '../policy/render-due.js';
import type { Rules } from '../policy/rules.js';
import { recordsFrom } from '../store/record-scan.js';
import { SortedQueue } from '../store/sorted-queue.js';
import type { WriteBuffer } from '../store/write-buffer.js';

// A tab is a process of its own. Pages beyond these wait on disk.
const MAX_TABS = 4;
const SCAN_BATCH = 256;

type Parts = Readonly<{
  life: Life;
  writeBuffer: WriteBuffer;
  rules(): Rules;
  isOpen(): boolean;
  mayFetch(range: number): boolean;
  render(rowKey: string): Promise<void>;
}>;

export class RenderQueue {
  readonly #queue: SortedQueue;
  readonly #open = new Set<string>();
  readonly #chore: Chore;

  constructor(
    private readonly parts: Parts,
    onCalm: () => void,
  ) {
    this.#queue = new SortedQueue(parts.writeBuffer, RENDER_PREFIX, RENDER_PREFIX);
    this.#chore = new Chore(parts.life, () => this.#fillTabs(), onCalm);
  }

  get working(): boolean {
    return this.#open.size > 0 || this.#chore.busy;
  }

  get waiting(): boolean {
    return this.#isOn && (this.working || this.#queue.peek() !== undefined || !this.#queue.complete);
  }

  /** To be called for a record that has a new response, or has come from another shard. */
  note(rowKey: string, record: UrlRecord | undefined): void {
    if (!isDue(record, this.parts.rules().settings)) return;
    this.parts.writeBuffer.setEntry(RENDER_PREFIX, RENDER_PREFIX + rowKey, true);
    this.#queue.added(RENDER_PREFIX + rowKey);
    this.#chore.ask();
  }

  /** To be called when the plan or the lease has changed. With `rewind`, pages of ranges that were away come back. */
  review(rewind = false): void {
    if (!this.#isOn) return;
    if (rewind) this.#queue.rewind();
    this.#chore.ask();
  }

  get #isOn(): boolean {
    return this.parts.rules().settings.render !== 'never';
  }

  async #fillTabs(): Promise<void> {
    await this.#catchUp();
    while (this.#isOn && this.#open.size < MAX_TABS) {
      const entry = await this.#queue.first(this.#open);
      if (entry === undefined || !this.parts.isOpen()) return;
      const rowKey = entry.slice(RENDER_PREFIX.length);
      if (this.parts.mayFetch(rangeOfKey(rowKey))) {
        this.#open.add(entry);
        this.parts.life.watch(this.#render(entry, rowKey));
      } else this.#queue.drop(entry);
    }
  }

  async #render(entry: string, rowKey: string): Promise<void> {
    const { writeBuffer, rules, render } = this.parts;
    await render(rowKey);
    await writeBuffer.transact([rowKey], (read) => {
      this.#open.delete(entry);
      if (isDue(read<UrlRecord>(rowKey), rules().settings)) return;
      writeBuffer.setEntry(RENDER_PREFIX, entry, false);
      this.#queue.drop(entry);
    });
    this.#chore.ask();
  }

  /** Finds the pages that were fetched under another plan. It follows the sweep, which may give them new keys. */
  async #catchUp(): Promise<void> {
    const { writeBuffer, rules } = this.parts;
    const { sweepVersion } = rules().plan;
    if (!this.#isOn || writeBuffer.meta.now.sweptVersion < sweepVersion) return;
    const mark = await writeBuffer.transact([RENDER_MARK_KEY], (read) =>
      read<{ sweepVersion: number }>(RENDER_MARK_KEY),
    );
    if (mark?.sweepVersion === sweepVersion) return;
    await writeBuffer.committed();
    for (let from = TRUTH_START; ; ) {
      const rows = await recordsFrom(writeBuffer.store, from, SCAN_BATCH);
      const last = rows.at(-1);
      if (!last) break;
      for (const [key, row] of rows) this.note(key, JSON.parse(row));
      from = keyAfter(last[0]);
      if (writeBuffer.congested) await writeBuffer.committed();
    }
    writeBuffer.set(RENDER_MARK_KEY, { sweepVersion });
  }
}
