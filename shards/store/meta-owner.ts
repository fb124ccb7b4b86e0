// The one place where a shard's meta row changes. Everything else reads it through `now`, which is read-only.
import type { WarcMark } from '../../src/warc/series.js';
import { DROPPING_FORMAT, STORE_FORMAT } from '../model/keys.js';
import type { Counts, Learned, Marks, Meta, Tally } from '../model/meta.js';

type Writable<Row> = { -readonly [Field in keyof Row]: Row[Field] };

/** Only `mark` asks for a commit. The other changes go with rows, and reach the disk with those. */
export class MetaOwner {
  readonly #meta: Writable<Meta>;

  constructor(
    meta: Meta,
    private readonly askForCommit: () => void,
  ) {
    this.#meta = { ...meta };
  }

  get now(): Meta {
    return this.#meta;
  }

  mark(marks: Partial<Marks>): void {
    Object.assign(this.#meta, marks);
    this.askForCommit();
  }

  nextSequence(): number {
    return ++this.#meta.sequence;
  }

  add({ pages = 0, bytes = 0, requests = 0, keptPages = 0, unrecorded = 0, recheck }: Counts): void {
    const meta = this.#meta;
    const spent: Writable<Meta['spent']> = meta.spent;
    spent.pages += pages;
    spent.bytes += bytes;
    spent.requests += requests;
    meta.unrecorded += unrecorded;
    if (meta.keptPages !== undefined) meta.keptPages += keptPages;
    if (recheck) meta.rechecks = { ...meta.rechecks, [recheck]: (meta.rechecks?.[recheck] ?? 0) + 1 };
  }

  addToOutbox(shardId: string, offers: number): void {
    const outbox: Record<string, number> = this.#meta.outbox;
    const count = (outbox[shardId] ?? 0) + offers;
    if (count > 0) outbox[shardId] = count;
    else delete outbox[shardId];
  }

  /** For `derive`, which brings it up to date in place. */
  editTally(): Tally {
    return this.#meta.tally;
  }

  /** For `learn`, likewise. */
  editLearned(): Learned {
    this.#meta.learned ??= { sizes: {}, timesByType: {}, timesByAddressRange: {} };
    return this.#meta.learned;
  }

  /** Gives the number of the commit that is about to be made. */
  beginCommit(warc: WarcMark, warcBytes: number): number {
    const { spent, commit = 0 } = this.#meta;
    Object.assign(this.#meta, {
      format: this.#meta.dropsFiles ? DROPPING_FORMAT : STORE_FORMAT,
      warc,
      commit: commit + 1,
      spent: { ...spent, warcBytes: spent.warcBytes + warcBytes },
    });
    return commit + 1;
  }
}
