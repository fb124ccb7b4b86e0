// This shard's share of --max-pages. A page is reserved when its request starts, so the limit is never overshot.
import type { Conclusion } from '../model/conclusion.js';
import type { Meta } from '../model/meta.js';
import type { UrlRecord } from '../model/record.js';

export class PageQuota {
  /** A host has been set aside for want of quota. */
  starved = false;
  #limit: number;
  #reserved = 0;

  constructor(private readonly meta: Meta) {
    this.#limit = meta.spent.pages;
  }

  get hasRoom(): boolean {
    return this.#used < this.#limit;
  }

  /** What the catalog must count as this shard's. */
  get held(): number {
    return Number.isFinite(this.#limit) ? Math.max(this.#limit, this.#used) : this.#used;
  }

  grant(limit: number | undefined): void {
    this.#limit = limit ?? Number.POSITIVE_INFINITY;
  }

  /** Gives back what is unused, so that a busy shard can have it. */
  release(): void {
    if (Number.isFinite(this.#limit)) this.#limit = this.#used;
  }

  reserve(): void {
    this.#reserved++;
  }

  /** By now the page has been added to `meta.spent`, unless it turned out not to count. */
  unreserve(): void {
    this.#reserved--;
  }

  get #used(): number {
    return this.meta.spent.pages + this.#reserved;
  }
}

/** Whether the record counts as a page from now on, and what this request adds to the pages spent. */
export function pageCount(
  before: UrlRecord,
  isPage: boolean,
  { isSignpost }: Conclusion,
): { counted?: true; pages: number } {
  const counted = ((isPage || before.counted) && !isSignpost) || undefined;
  // A record that was merged in meanwhile may be counted already, but this request has used its quota all the same.
  return { counted, pages: Number(counted ?? false) - Number(!isPage && before.counted === true) };
}
