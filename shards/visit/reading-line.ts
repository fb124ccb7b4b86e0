// Large bodies are read for their links here, one at a time and a slice at a time. So only one of them is in memory
// as links, and the shard goes on answering. Those that wait count against the fetcher's budget for bodies.
import type { LinkBudget } from '../frontier/link-budget.js';

export class ReadingLine {
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly budget: LinkBudget) {}

  /** Calls `readSlice` until it gives false. */
  read(readSlice: () => boolean): Promise<void> {
    const done = this.#last.then(async () => {
      do await this.budget.pause();
      while (readSlice());
    });
    this.#last = done.catch(() => {});
    return done;
  }
}
