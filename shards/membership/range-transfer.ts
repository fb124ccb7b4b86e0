// Every transfer is a merge. Rows of a range that this shard does not hold are strays: they are merged into the
// holder's, and deleted here once it has committed them. Adding a shard, draining one and the return of a lost one are
// all this, and if either side dies midway it simply starts again.
import type { Row, RowBatch, Shard } from '../../proto/generated/shoal/v1/shard.js';
import { Chore, type Life } from '../../src/base/life.js';
import { END, keyAfter } from '../../src/ports/store.js';
import { RANGE_COUNT } from '../../src/web/url/site.js';
import type { Frontier } from '../frontier/frontier.js';
import type { RangeOwnership } from '../frontier/range-ownership.js';
import { factsOf, type HostRow } from '../model/host-row.js';
import {
  hostKey,
  kindOfKey,
  linksKey,
  rangeOfKey,
  rangePrefix,
  recordsPrefix,
  STORE_FORMAT,
  splitRecordKey,
  TRUTH_END,
} from '../model/keys.js';
import { withFewLinks } from '../store/record-scan.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import { Stalls } from './stall.js';

const ROWS_PER_READ = 256;
const BYTES_PER_BATCH = 1024 * 1024;
// A small range's time is all spent waiting for commits, here and at its holder. Ranges that go together share them.
const RANGES_AT_ONCE = 16;
const RETRY_MS = 500;

type Parts = Readonly<{
  life: Life;
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  ownership: RangeOwnership;
  peer(id: string): Shard | undefined;
}>;

export class RangeTransfer {
  /** The strays as of a map's epoch. */
  #known?: Readonly<{ epoch: number; ranges: Set<number> }>;
  readonly stalls = new Stalls();
  readonly #chore: Chore;

  constructor(
    private readonly parts: Parts,
    private readonly onProgress: () => void,
  ) {
    this.#chore = new Chore(parts.life, () => this.#work(), onProgress);
  }

  get working(): boolean {
    return this.#chore.busy;
  }

  /** `undefined` until it has looked, under the present map. */
  get strays(): number[] | undefined {
    return this.#known?.epoch === this.parts.ownership.map.epoch ? [...this.#known.ranges] : undefined;
  }

  mapChanged(): void {
    this.#chore.ask();
  }

  async #work(): Promise<void> {
    const { ownership, writeBuffer } = this.parts;
    const { epoch } = ownership.map;
    // Nothing new is written to a range that is not held, so after this commit the store has all of its rows.
    await writeBuffer.committed();
    const ranges = await this.#findStrays();
    this.#known = { epoch, ranges };
    this.stalls.keepOnly([...ranges].map((range) => ownership.holderOf(range)));
    this.onProgress();
    while (ranges.size > 0 && ownership.map.epoch === epoch) {
      await this.#round(ranges, epoch);
      if (ownership.map.epoch !== epoch) return;
      if (ranges.size > 0) await this.parts.life.sleep(RETRY_MS);
    }
  }

  /** Tries each range once, and takes those that were handed over out of `ranges`. */
  async #round(ranges: Set<number>, epoch: number): Promise<void> {
    const { ownership } = this.parts;
    const unreachable = new Set<string | undefined>();
    const waiting = ranges.values();
    const carry = async (): Promise<void> => {
      for (const range of waiting) {
        if (ownership.map.epoch !== epoch) return;
        if (unreachable.has(ownership.holderOf(range))) continue;
        if (await this.#handOver(range)) ranges.delete(range);
        else unreachable.add(ownership.holderOf(range));
      }
    };
    await Promise.all(Array.from({ length: RANGES_AT_ONCE }, carry));
  }

  async #findStrays(): Promise<Set<number>> {
    const { ownership, writeBuffer } = this.parts;
    const { ranges } = ownership.map;
    const strays = new Set<number>();
    for (let range = 0; range < RANGE_COUNT; range++) {
      if (ranges[range]?.holder === ownership.id) continue;
      const [first] = await writeBuffer.store.scan(rangePrefix(range), TRUTH_END, 1);
      if (!first) break;
      range = rangeOfKey(first[0]);
      if (ranges[range]?.holder !== ownership.id) strays.add(range);
    }
    return strays;
  }

  /** False where the holder did not take it all. */
  async #handOver(range: number): Promise<boolean> {
    const { writeBuffer } = this.parts;
    const prefix = rangePrefix(range);
    // A page's links go with its record, and so are stepped over here.
    const parts = [
      [prefix, `${prefix}l`],
      [`${prefix}m`, recordsPrefix(range) + END],
    ] as const;
    for (const [start, end] of parts) {
      for (let from: string = start; ; ) {
        const keys = withFewLinks(await writeBuffer.store.scan(from, end, ROWS_PER_READ)).map(([key]) => key);
        if (keys.length === 0) break;
        const sent = await this.#send(range, keys);
        if (sent === undefined) return false;
        from = keyAfter(sent);
      }
    }
    await writeBuffer.committed();
    return true;
  }

  /** Sends as many of the rows as fit in a batch, deletes them, and gives the last one's key. */
  async #send(range: number, keys: readonly string[]): Promise<string | undefined> {
    const { frontier, ownership, writeBuffer } = this.parts;
    const generation = ownership.generationOf(range);
    const { batch, lastKey } = await this.#batchOf(range, keys);
    const holder = ownership.holderOf(range);
    if (holder === undefined || holder === ownership.id) return undefined;
    const reply = await this.stalls.watch(holder, this.parts.peer(holder)?.merge(batch));
    if (!reply?.merged) return undefined;

    const named = batch.rows.flatMap(({ key }) =>
      kindOfKey(key) === 'record' ? [key, hostKey(splitRecordKey(key))] : [key],
    );
    return frontier.change(named, (change) => {
      // The range may have come back meanwhile, with these very rows merged into it.
      if (ownership.holds(range) || ownership.generationOf(range) !== generation) return undefined;
      for (const { key, links } of batch.rows) {
        if (kindOfKey(key) === 'record') change.setRecord(key, undefined);
        else if (kindOfKey(key) === 'host') Object.assign(change.editHost({ range, host: key.slice(5) }), factsOf({}));
        else change.rows.set(key, undefined);
        if (links !== undefined) change.rows.set(linksKey(key), undefined);
      }
      writeBuffer.touch();
      return lastKey;
    });
  }

  #batchOf(range: number, keys: readonly string[]): Promise<{ batch: RowBatch; lastKey: string }> {
    const { writeBuffer } = this.parts;
    const named = keys.flatMap((key) => (kindOfKey(key) === 'record' ? [key, linksKey(key)] : [key]));
    return writeBuffer.transact(named, (read) => {
      const rows: Row[] = [];
      let bytes = 0;
      let lastKey = '';
      for (const key of keys) {
        if (bytes > BYTES_PER_BATCH) break;
        lastKey = key;
        const stored = read<object>(key);
        if (!stored) continue;
        const value = JSON.stringify(kindOfKey(key) === 'host' ? factsOf(stored as HostRow) : stored);
        const links =
          kindOfKey(key) === 'record' ? (JSON.stringify(read(linksKey(key))) as string | undefined) : undefined;
        rows.push({ key, value, links });
        bytes += value.length + (links?.length ?? 0);
      }
      return {
        batch: { range, storeFormat: STORE_FORMAT, sweptVersion: writeBuffer.meta.now.sweptVersion, rows },
        lastKey,
      };
    });
  }
}
