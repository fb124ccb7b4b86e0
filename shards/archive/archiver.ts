// Copies a shard's WARC files to --archive, one at a time, beside the crawl and never in its way.
//
// Invariant: only committed bytes go up, and an object is replaced only by a longer one. Files only grow, so an object
// is always the start of its file, and a receipt is written only after the store has confirmed it.
import type { Uploads } from '../../proto/generated/shoal/v1/catalog.js';
import { messageOf } from '../../src/base/errors.js';
import type { Bucket } from '../../src/ports/bucket.js';
import type { Cancel, Clock } from '../../src/ports/clock.js';
import { FileWindow } from '../../src/warc/file-window.js';
import { fileName, type WarcMark } from '../../src/warc/series.js';
import { diskOfFile } from '../model/meta.js';
import type { ArchivedFiles } from './archived-files.js';
import { Dropper } from './dropper.js';
import { type Owed, Receipts, uploadsOf } from './receipts.js';

const LOOK_EVERY_MS = 1000;
const MAX_BACK_OFF_MS = 60_000;

export type ArchivePorts = Readonly<{
  folder: string;
  files: ArchivedFiles;
  openBucket(archive: string): Promise<Bucket>;
}>;

/** What the archiver needs to know of its shard. */
interface Source {
  readonly disk: string;
  /** The setting, which can change at any time. */
  archive(): string | undefined;
  /** Likewise. The store must say so in the commit that `mark` waits for. */
  dropsFiles(): boolean;
  /** The crawl has finished or stopped, so the open file is wanted too. */
  hasEnded(): boolean;
  /** How far the shard's own files are committed. */
  mark(): Promise<WarcMark | undefined>;
}

type Target = { archive: string; receipts: Receipts; dropper: Dropper; bucket?: Bucket };

export class Archiver {
  #target?: Target;
  #owed: readonly Owed[] = [];
  #fault?: string;
  #failures = 0;
  #round: Promise<void> = Promise.resolve();
  #cancel: Cancel = () => {};
  #isStopped = false;
  /** The size of each inherited file, when it was last looked at. */
  readonly #inherited = new Map<string, number>();

  constructor(
    private readonly ports: ArchivePorts,
    private readonly clock: Clock,
    private readonly source: Source,
  ) {}

  /** Absent where the crawl has no archive. */
  get uploads(): Uploads | undefined {
    return this.#target && uploadsOf(this.#owed, this.#fault ?? this.#target.dropper.fault);
  }

  start(): void {
    const waitMs = Math.min(LOOK_EVERY_MS * 2 ** this.#failures, MAX_BACK_OFF_MS);
    this.#cancel = this.clock.after(waitMs, () => {
      this.#round = this.#attempt(() => this.source.mark()).then(() => {
        if (!this.#isStopped) this.start();
      });
    });
  }

  /** Brings `uploads` up to date, also during a long upload or an outage. */
  async count(): Promise<void> {
    const archive = this.source.archive();
    if (archive !== this.#target?.archive) {
      const { folder, files } = this.ports;
      this.#target =
        archive === undefined
          ? undefined
          : { archive, receipts: await Receipts.open(folder, archive), dropper: new Dropper(files, archive) };
      this.#fault = undefined;
    }
    if (this.#target) this.#owed = await this.#target.receipts.owed(this.ports.files);
  }

  /** Given the last mark of a clean stop, it tries once to upload all that is owed. It never rejects. */
  async stop(last?: Readonly<{ mark: WarcMark | undefined }>): Promise<void> {
    this.#isStopped = true;
    this.#cancel();
    await this.#round;
    if (last) await this.#attempt(async () => last.mark, true);
  }

  async #attempt(markNow: () => Promise<WarcMark | undefined>, isLast = false): Promise<void> {
    try {
      await this.count();
      const target = this.#target;
      if (!target) return;
      const owed = this.#owed.map(({ name }) => name);
      const droppable = new Set(await target.dropper.candidates(this.source.dropsFiles()));
      const names = new Set([...droppable, ...owed]);
      const [first] = names;
      if (first !== undefined) {
        if (!target.bucket) {
          const bucket = await this.ports.openBucket(target.archive);
          // Wrong credentials should show now, and not when the first gigabyte is full.
          await bucket.size(first);
          target.bucket = bucket;
        }
        const mark = await markNow();
        // Credentials that may only write drop nothing, and must still upload everything.
        let dropFailure: unknown;
        for (const name of names) {
          if (this.#target !== target || (this.#isStopped && !isLast)) break;
          const file = { name, length: await this.#readyBytes(name, mark, isLast) };
          if (!target.receipts.covers(file)) await this.#upload(target.bucket, target, file);
          if (dropFailure || file.length === 0 || !droppable.has(name) || this.#isOpen(name, mark)) continue;
          dropFailure = await this.#drop(target.bucket, target, file).catch((error: unknown) => error);
        }
        if (dropFailure) throw dropFailure;
      }
      if (owed.length > 0) await this.count();
      this.#fault = undefined;
      this.#failures = 0;
    } catch (error) {
      this.#fault = messageOf(error);
      this.#failures++;
      await this.count().catch(() => {});
    }
  }

  /** How much of the file should be in the archive by now. */
  async #readyBytes(name: string, mark: WarcMark | undefined, isLast: boolean): Promise<number> {
    const { disk } = this.source;
    const size = (await this.ports.files.size(name)) ?? 0;
    if (diskOfFile(name) !== disk) return isLast || this.#hasArrived(name, size) ? size : 0;
    if (!mark) return 0;
    const open = fileName(disk, mark.serial);
    if (name === open) return isLast || this.source.hasEnded() ? mark.length : 0;
    return name.localeCompare(open, 'en', { numeric: true }) < 0 ? size : 0;
  }

  #isOpen(name: string, mark: WarcMark | undefined): boolean {
    return name === fileName(this.source.disk, mark?.serial ?? 0);
  }

  /** An inherited file comes in parts, and nothing says which is the last. One that goes on growing goes up again. */
  #hasArrived(name: string, size: number): boolean {
    const before = this.#inherited.get(name);
    this.#inherited.set(name, size);
    return before === size;
  }

  async #upload(bucket: Bucket, { receipts }: Target, { name, length }: Owed): Promise<void> {
    // It may be there already, from before a crash or from the shard that the file was inherited from.
    if (((await bucket.size(name)) ?? 0) < length) {
      await bucket.put(name, length, () => new FileWindow(this.ports.files, name, length).stream(0));
    }
    await receipts.add({ name, length });
  }

  async #drop(bucket: Bucket, target: Target, file: Owed): Promise<void> {
    if (await target.dropper.drop(bucket, file)) return;
    // The object has been deleted since its receipt was written.
    await this.#upload(bucket, target, file);
    await target.dropper.drop(bucket, file);
  }
}
