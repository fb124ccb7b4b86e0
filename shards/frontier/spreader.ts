// Offers a page's stored links, in steps: where they were too many to offer with its result, or again, when the page
// has got a better claim or the plan has changed.
//
// Invariant: a page's `unspread` mark goes with its last step. So after a crash its steps start over, which is harmless.
import { Chore } from '../../src/base/life.js';
import { END, scanAll } from '../../src/ports/store.js';
import {
  hostKey,
  hostRecordsPrefix,
  kindOfKey,
  linksKey,
  rangeOfKey,
  robotsKey,
  SPREAD_PREFIX,
  splitRecordKey,
} from '../model/keys.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import { offersFrom } from '../offers/offers.js';
import { sameClaims } from '../policy/claims.js';
import { judge } from '../policy/judge.js';
import { SortedQueue } from '../store/sorted-queue.js';
import { nextStep, SHORT_STEP_BYTES } from './link-budget.js';
import { sitemapsOf } from './robots.js';
import { judgeAgain, SWEEP_BATCH, type SweepParts } from './sweep.js';

/** A page that has just been fetched. With `pays`, it has yet to hand on its cash. */
export type Fresh = Readonly<{ rowKey: string; links: number; pays: boolean }>;

type Parts = SweepParts & Readonly<{ mayFetch(range: number): boolean }>;

export class Spreader {
  /** At most one for each request slot. */
  readonly #awaited = new Map<Fresh, () => void>();
  readonly #queue: SortedQueue;
  readonly #chore: Chore;

  constructor(
    private readonly parts: Parts,
    onCalm: () => void,
  ) {
    this.#queue = new SortedQueue(parts.writeBuffer, SPREAD_PREFIX, SPREAD_PREFIX);
    this.#chore = new Chore(parts.life, () => this.#work(), onCalm);
  }

  get working(): boolean {
    return this.#chore.busy;
  }

  start(): void {
    this.#chore.ask();
  }

  /**
   * To be called in the transaction that marks the page. Resolves once its links have been offered. Its host waits for
   * that, so that it goes on in the order that it would have had, and fetching cannot run away from the links.
   */
  finish(page: Fresh): Promise<void> {
    return new Promise((resolve) => {
      this.#awaited.set(page, resolve);
      this.#chore.ask();
      this.review();
    });
  }

  /** A host that may not fetch has nothing to wait for, and must not hold up a move or a stop. */
  review(): void {
    for (const [{ rowKey }, resolve] of this.#awaited) if (!this.parts.mayFetch(rangeOfKey(rowKey))) resolve();
  }

  changed(entry: string, present: boolean): void {
    if (!present) {
      this.#queue.drop(entry);
      return;
    }
    this.#queue.added(entry);
    this.#chore.ask();
  }

  async #work(): Promise<void> {
    while (!this.parts.life.ended) {
      this.review();
      if (this.#awaited.size === 0 && (await this.#queue.first()) === undefined) return;
      await this.parts.budget.pause();
      const fresh = this.#lightestAwaited();
      const rowKey = fresh?.rowKey ?? this.#queue.peek()?.slice(SPREAD_PREFIX.length);
      if (rowKey === undefined) continue;
      await (kindOfKey(rowKey) === 'host' ? this.#reviewHost(rowKey) : this.#spread(rowKey, fresh?.pays === true));
      if (!fresh) continue;
      this.#awaited.get(fresh)?.();
      this.#awaited.delete(fresh);
    }
  }

  /** A page that has only met a full budget should not wait for all the heavy ones. */
  #lightestAwaited(): Fresh | undefined {
    let lightest: Fresh | undefined;
    for (const page of this.#awaited.keys()) if (page.links < (lightest?.links ?? Infinity)) lightest = page;
    return lightest;
  }

  async #spread(rowKey: string, pays: boolean): Promise<void> {
    const { frontier, writeBuffer, budget } = this.parts;
    const { record, links } = await writeBuffer.transact([rowKey, linksKey(rowKey)], (read) => ({
      record: read<UrlRecord>(rowKey),
      links: read<StoredLinks>(linksKey(rowKey)),
    }));
    const page = record && this.parts.rules().addressOf(record.url);
    const sitemaps =
      page && (await frontier.change([robotsKey(page), hostKey(page)], (change) => sitemapsOf(change, page)));
    const rules = this.parts.rules();
    const source = record?.result ? offersFrom(record, links, rules, sitemaps, pays) : [].values();
    let step = nextStep(source, SHORT_STEP_BYTES);
    for (; !step.isLast; step = nextStep(source, SHORT_STEP_BYTES)) {
      await frontier.changeAndOffer([], step.offers, () => true);
      this.review();
      await budget.pause();
      if (this.parts.rules() !== rules) return;
    }
    await frontier.changeAndOffer([rowKey, hostKey(splitRecordKey(rowKey))], step.offers, (change) => {
      const present = change.record(rowKey);
      if (!present?.unspread) {
        frontier.setSpreadEntry(rowKey, false);
        return false;
      }
      // If anything has changed meanwhile, the mark stays and the page comes round again.
      const isCurrent = record && sameClaims(record.claims, present.claims) && change.rules === rules;
      if (isCurrent && record.result?.stamp.join() === present.result?.stamp.join()) {
        change.setRecord(
          rowKey,
          judge({ ...present, unspread: undefined }, change.contextFor(rules.addressOf(present.url))),
        );
      }
      return true;
    });
  }

  async #reviewHost(rowKey: string): Promise<void> {
    const { frontier, writeBuffer, budget } = this.parts;
    await writeBuffer.committed();
    const prefix = hostRecordsPrefix({ range: rangeOfKey(rowKey), host: rowKey.slice(5) });
    for await (const entries of scanAll(writeBuffer.store, prefix, prefix + END, SWEEP_BATCH)) {
      await judgeAgain(frontier, this.parts.rules(), entries, false);
      await budget.pause();
    }
    frontier.setSpreadEntry(rowKey, false);
  }
}
