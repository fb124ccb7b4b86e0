// Finds a page that takes the process down, so that it cannot stop the crawl for good.
// After an unclean start, a note names the page that is being read at each moment. A note that is found at the next
// start names the page that was being read when the process died.
import { type BodySink, lend } from '../../src/ports/fetcher.js';
import type { Note } from '../../src/ports/files.js';
import type { MetaOwner } from '../store/meta-owner.js';

// A kill can come at any moment, but hardly three times within the reading of one page.
const CRASHES_TO_CONVICT = 3;
const MAX_SUSPECTS = 100;

export class CrashGuard {
  readonly #culprits: readonly string[];
  readonly #isWatchful: boolean;

  constructor(
    meta: MetaOwner,
    private readonly note: Note,
  ) {
    this.#isWatchful = meta.now.cleanStop === undefined;
    const suspect = this.#isWatchful ? note.read() : '';
    if (suspect !== '') {
      const { [suspect]: count = 0, ...others } = meta.now.crashes;
      meta.mark({
        crashes: Object.fromEntries([...Object.entries(others).slice(-MAX_SUSPECTS), [suspect, count + 1]]),
      });
      note.write('');
    }
    const { crashes } = meta.now;
    this.#culprits = Object.keys(crashes).filter((rowKey) => (crashes[rowKey] ?? 0) >= CRASHES_TO_CONVICT);
  }

  isCulprit(rowKey: string): boolean {
    return this.#culprits.includes(rowKey);
  }

  reading<T>(rowKey: string, read: () => T): T {
    if (!this.#isWatchful) return read();
    this.note.write(rowKey);
    try {
      return read();
    } finally {
      this.note.write('');
    }
  }

  sinkFor(rowKey: string, sink: BodySink): BodySink {
    if (!this.#isWatchful) return sink;
    return {
      head: (head) => sink.head(head),
      write: (bytes) => this.reading(rowKey, () => sink.write(bytes)),
      borrow: (body) => this.reading(rowKey, () => lend(sink, body)),
    };
  }
}
