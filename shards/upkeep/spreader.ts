// Offers a page's stored links again, when the page has got a better claim or the plan has changed.
import { Chore, type Life } from '../../src/life.js';
import { END, scanAll } from '../../src/ports/store.js';
import type { Frontier } from '../frontier/frontier.js';
import { sameClaims } from '../records/claims.js';
import { judge } from '../records/judge.js';
import { offersFrom } from '../records/offers.js';
import type { StoredLinks, UrlRecord } from '../records/record.js';
import {
  hostKey,
  hostRecordsPrefix,
  kindOfKey,
  linksKey,
  rangeOfKey,
  robotsKey,
  SPREAD_PREFIX,
  splitRecordKey,
} from '../store/keys.js';
import { SortedQueue } from '../store/sorted-queue.js';
import { sitemapsOf } from '../visit/robots-row.js';
import { judgeAgain, SWEEP_BATCH } from './sweep.js';

export class Spreader {
  readonly #queue: SortedQueue;
  readonly #chore: Chore;

  constructor(
    private readonly frontier: Frontier,
    life: Life,
    onCalm: () => void,
  ) {
    this.#queue = new SortedQueue(frontier.ledger, SPREAD_PREFIX, SPREAD_PREFIX);
    this.#chore = new Chore(life, () => this.#work(), onCalm);
  }

  get working(): boolean {
    return this.#chore.busy;
  }

  start(): void {
    this.#chore.ask();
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
    const { ledger } = this.frontier;
    for (let entry = await this.#queue.first(); entry !== undefined; entry = await this.#queue.first()) {
      if (ledger.congested) await ledger.committed();
      const rowKey = entry.slice(SPREAD_PREFIX.length);
      await (kindOfKey(rowKey) === 'host' ? this.#reviewHost(rowKey) : this.#spread(rowKey));
    }
  }

  async #spread(rowKey: string): Promise<void> {
    const { frontier } = this;
    const { record, links } = await frontier.ledger.transact([rowKey, linksKey(rowKey)], (read) => ({
      record: read<UrlRecord>(rowKey),
      links: read<StoredLinks>(linksKey(rowKey)),
    }));
    const page = record && frontier.rules.addressOf(record.url);
    const sitemaps =
      page && (await frontier.change([robotsKey(page), hostKey(page)], (change) => sitemapsOf(change, page)));
    const { rules } = frontier;
    const outgoing = record?.result ? offersFrom(record, links, rules, sitemaps) : [];
    await frontier.changeAndOffer([rowKey, hostKey(splitRecordKey(rowKey))], outgoing, (change) => {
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
          judge({ ...present, unspread: undefined }, change.courtFor(rules.addressOf(present.url))),
        );
      }
      return true;
    });
  }

  async #reviewHost(rowKey: string): Promise<void> {
    const { frontier } = this;
    await frontier.ledger.committed();
    const prefix = hostRecordsPrefix({ range: rangeOfKey(rowKey), host: rowKey.slice(5) });
    for await (const entries of scanAll(frontier.ledger.store, prefix, prefix + END, SWEEP_BATCH)) {
      await judgeAgain(frontier, entries, false);
    }
    frontier.setSpreadEntry(rowKey, false);
  }
}
