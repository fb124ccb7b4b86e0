// A stopped shard's store, open for a repair. Changes go through a frontier, so all that is derived follows them.
import { randomUUID } from 'node:crypto';
import { systemClock } from '../../src/ports/clock.js';
import { type Entry, type Store, scanAll } from '../../src/ports/store.js';
import type { Plan } from '../../src/rpc/membership.js';
import { markPastAll } from '../../src/warc/series.js';
import { WarcWriter } from '../../src/warc/writer.js';
import { RANGE_COUNT } from '../../src/web/url/site.js';
import { warcFilesIn } from '../folder.js';
import { Frontier } from '../frontier/frontier.js';
import { LinkBudget } from '../frontier/link-budget.js';
import { RangeOwnership } from '../frontier/range-ownership.js';
import { hostKey, kindOfKey, linksKey, splitRecordKey, TRUTH_END, TRUTH_START } from '../model/keys.js';
import type { Meta } from '../model/meta.js';
import type { UrlRecord } from '../model/record.js';
import { judge } from '../policy/judge.js';
import { Rules } from '../policy/rules.js';
import type { MetaOwner } from '../store/meta-owner.js';
import { WriteBuffer } from '../store/write-buffer.js';

const BATCH_ROWS = 256;
const ignore = (): void => {};

export class StoppedShard {
  private constructor(
    readonly frontier: Frontier,
    readonly writeBuffer: WriteBuffer,
    readonly rules: Rules,
  ) {}

  /** The shard goes on in a new WARC file, so that no repaired one grows. */
  static async on(store: Store, meta: Meta, folder: string, plan: Plan): Promise<StoppedShard> {
    const files = warcFilesIn(folder);
    const mark = await markPastAll(files, meta.disk, meta.warc);
    const warc = new WarcWriter(files, { prefix: meta.disk, info: {}, newUuid: randomUUID }, mark);
    const writeBuffer = new WriteBuffer(store, warc, meta, systemClock, ignore);
    if (await files.hasNotes()) writeBuffer.meta.mark({ dropsFiles: true });
    // Rows stay on the shard that has them, whoever holds their range.
    const ownership = new RangeOwnership(meta.disk, systemClock, undefined);
    const own = { holder: meta.disk, target: meta.disk, generation: 0, targetEpoch: 0 };
    ownership.adopt({ epoch: 0, shards: [], ranges: Array(RANGE_COUNT).fill(own) });
    // Offers may be dropped, since the sweep that follows a repair makes them all again.
    const watcher = { laneChanged: ignore, scheduleChanged: ignore, spreadChanged: ignore, send: ignore };
    const rules = new Rules(plan);
    const budget = new LinkBudget(writeBuffer, systemClock);
    const frontier = new Frontier({ clock: systemClock, writeBuffer, ownership, budget, rules: () => rules }, watcher);
    return new StoppedShard(frontier, writeBuffer, rules);
  }

  get meta(): MetaOwner {
    return this.writeBuffer.meta;
  }

  /** Gives each record to `revise`, and stores what differs. */
  async reviseAll(revise: (record: UrlRecord) => Promise<UrlRecord> | UrlRecord): Promise<void> {
    await this.commit();
    for await (const rows of scanAll(this.writeBuffer.store, TRUTH_START, TRUTH_END, BATCH_ROWS)) {
      for (const row of rows) if (kindOfKey(row[0]) === 'record') await this.#revise(row, revise);
      await this.breathe();
    }
  }

  async breathe(): Promise<void> {
    if (this.writeBuffer.congested) await this.commit();
  }

  commit(): Promise<void> {
    this.writeBuffer.touch();
    return this.writeBuffer.committed();
  }

  async close(): Promise<void> {
    const { writeBuffer } = this;
    await writeBuffer.close().finally(() => writeBuffer.store.close());
  }

  async #revise([key, text]: Entry, revise: (record: UrlRecord) => Promise<UrlRecord> | UrlRecord): Promise<void> {
    const before: UrlRecord = JSON.parse(text);
    const after = await revise(before);
    if (after === before) return;
    await this.frontier.change([key, hostKey(splitRecordKey(key))], (change) => {
      if (before.result?.links && !after.result) change.rows.set(linksKey(key), undefined);
      change.setRecord(key, judge(after, change.contextFor(change.rules.addressOf(after.url))));
    });
  }
}
