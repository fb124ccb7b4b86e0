// What became of every page since a time: its change, or why it could not be checked.
//
// A large crawl takes long to go through, so this goes in steps, each from the key at which the last one ended.
// Between steps it holds no client, and it does no work that nobody waits for.
import type { Page, PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import { isFailure } from '../../../src/base/outcome.js';
import { isoTime } from '../../../src/base/units.js';
import type { Client } from '../../client/client.js';
import { changeSince } from './changes.js';
import type { Change } from './compare.js';

export type News = Readonly<{
  url: string;
  change: Change['change'] | 'unchecked';
  to?: string;
  /** For `unchecked`, when it last gave the answer that the crawl holds. */
  at?: string;
  reason?: string;
}>;

// About 30 MB. Further rows are only counted.
const MAX_ROWS = 100_000;

export async function newsOf(client: Client, page: Page, sinceMs: number): Promise<News | undefined> {
  const { url, reason, fetchedAtMs } = page;
  const change = await changeSince(client, page, sinceMs);
  if (change) return { url, change: change.change, to: change.to, at: change.at };
  if (!isUnchecked(page, sinceMs)) return undefined;
  return { url, change: 'unchecked', at: fetchedAtMs === undefined ? undefined : isoTime(fetchedAtMs), reason };
}

/** A 404 or 410 counts only for a URL that is new, since for any other it is an answer. */
function isUnchecked({ reasonCode, outcome, status, fetchedAtMs, history }: Page, sinceMs: number): boolean {
  if (reasonCode === 'recheck-failed' || outcome === 'ROBOTS_UNREACHABLE') return true;
  if (outcome === 'ROBOTS_DISALLOWED' || outcome === 'PRIVATE_ADDRESS') return fetchedAtMs !== undefined;
  if (status === 404 || status === 410) return (history[0]?.atMs ?? -Infinity) >= sinceMs;
  return isFailure(outcome) && (fetchedAtMs ?? sinceMs) >= sinceMs;
}

export class Survey {
  readonly rows: News[] = [];
  readonly counts: Record<News['change'], number> = { added: 0, changed: 0, moved: 0, gone: 0, unchecked: 0 };
  /** The URLs that have been looked at. */
  compared = 0;
  isWhole = false;
  truncated = false;
  #after?: string;
  #stepping?: Promise<void>;

  constructor(
    readonly sinceMs: number,
    private readonly filter: PageFilter,
  ) {}

  /** Goes on for about that long. Callers share a step. */
  advance(client: Client, forMs: number): Promise<void> {
    this.#stepping ??= this.#step(client, performance.now() + forMs).finally(() => {
      this.#stepping = undefined;
    });
    return this.#stepping;
  }

  async #step(client: Client, untilMs: number): Promise<void> {
    if (this.isWhole) return;
    for await (const page of client.pages({ ...this.filter, after: this.#after })) {
      const news = await newsOf(client, page, this.sinceMs);
      if (news) this.#note(news);
      this.compared++;
      this.#after = page.sortKey;
      if (performance.now() > untilMs) return;
    }
    this.isWhole = true;
  }

  #note(news: News): void {
    this.counts[news.change]++;
    if (this.rows.length < MAX_ROWS) this.rows.push(news);
    else this.truncated = true;
  }
}
