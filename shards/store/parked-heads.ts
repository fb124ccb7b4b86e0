// The first entries of the queues that nobody has in hand. A polite crawl takes one entry from a host's queue and then
// leaves it for seconds, and a scan of the store seeks in every one of its levels, however little it reads.
//
// Invariant: a parked head holds every entry of its queue up to its own last one.
import { TextCache } from './text-cache.js';

export const PARKED_ENTRIES = 16;
// About 10,000 hosts.
const MAX_BYTES = 16 * 1024 * 1024;

export class ParkedHeads {
  /** By queue: its entries, a line each. */
  readonly #heads = new TextCache(MAX_BYTES);

  park(queue: string, head: readonly string[]): void {
    if (head.length === 0) this.#heads.delete(queue);
    else this.#heads.set(queue, head.slice(0, PARKED_ENTRIES).join('\n'));
  }

  /** It is the caller's to keep up to date from now on. */
  take(queue: string): string[] {
    const lines = this.#heads.get(queue);
    if (!lines) return [];
    // Its room is kept for when it comes back.
    this.#heads.set(queue, '');
    return lines.split('\n');
  }

  changed(queue: string, entry: string, present: boolean): void {
    const lines = this.#heads.get(queue);
    if (!lines || entry > lines.slice(lines.lastIndexOf('\n') + 1)) return;
    const others = lines.split('\n').filter((other) => other !== entry);
    this.park(queue, present ? [...others, entry].sort() : others);
  }
}
