// The head of a queue that lies on disk.
//
// Invariant: `#head` holds every entry below `#upTo` that has not been dropped, in order. The disk is read only
// from `#upTo` on, so a scan never wades through the deleted entries in front of it.
import { END, keyAfter } from '../../src/ports/store.js';
import { PARKED_ENTRIES } from './parked-heads.js';
import type { WriteBuffer } from './write-buffer.js';

const MAX_HEAD = 2048;
const MAX_READ = 256;

export class SortedQueue {
  #head: string[];
  #upTo: string;
  /** Most hosts are visited for one URL and then rest, so the first read is short. */
  #readSize = PARKED_ENTRIES;
  #resets = 0;

  /** No entry sorts before `floor`. Without one, the queue is known to be empty. */
  constructor(
    private readonly writeBuffer: WriteBuffer,
    readonly prefix: string,
    floor: string | undefined,
  ) {
    this.#head = floor === undefined ? [] : writeBuffer.parked.take(prefix);
    const last = this.#head.at(-1);
    this.#upTo = last === undefined ? (floor ?? prefix + END) : keyAfter(last);
  }

  /** Leaves the head to the next one who opens this queue. What was dropped must be gone from the disk too. */
  park(): void {
    this.writeBuffer.parked.park(this.prefix, this.#head);
  }

  /** False while there may be entries on disk that the head does not have. */
  get complete(): boolean {
    return this.#upTo === this.prefix + END;
  }

  get floor(): string {
    return this.#head[0] ?? this.#upTo;
  }

  /** The first entry in memory that is not in `skip`. */
  peek(skip?: ReadonlySet<string>): string | undefined {
    return skip?.size ? this.#head.find((key) => !skip.has(key)) : this.#head[0];
  }

  /** The first entries in memory. */
  front(count: number): string[] {
    return this.#head.slice(0, count);
  }

  async first(skip?: ReadonlySet<string>): Promise<string | undefined> {
    while (this.peek(skip) === undefined && !this.complete) await this.readMore();
    return this.peek(skip);
  }

  async readMore(): Promise<void> {
    const from = this.#upTo;
    const resets = this.#resets;
    await this.writeBuffer.scanQueue(this.prefix, from, this.#readSize, (keys, upTo) => {
      if (this.#upTo !== from || this.#resets !== resets) return;
      this.#head = this.#head.concat(keys);
      this.#upTo = upTo;
      this.#trim();
    });
    this.#readSize = Math.min(this.#readSize * 8, MAX_READ);
  }

  /** To be called for each entry that is written. Calling it again does no harm. */
  added(key: string): void {
    if (key >= this.#upTo) return;
    const index = this.#indexOf(key);
    if (this.#head[index] === key) return;
    this.#head.splice(index, 0, key);
    this.#trim();
  }

  /** Takes an entry out of memory, whether or not it stays on disk. */
  drop(key: string): void {
    if (this.#head[0] === key) {
      this.#head.shift();
      return;
    }
    const index = this.#indexOf(key);
    if (this.#head[index] === key) this.#head.splice(index, 1);
  }

  /** Brings back the entries that were dropped and are still on disk. */
  rewind(): void {
    this.#head = [];
    this.#upTo = this.prefix;
    this.#resets++;
  }

  #trim(): void {
    if (this.#head.length <= MAX_HEAD) return;
    this.#upTo = this.#head[MAX_HEAD / 2] as string;
    this.#head.length = MAX_HEAD / 2;
  }

  #indexOf(key: string): number {
    let low = 0;
    for (let high = this.#head.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((this.#head[middle] as string) < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
