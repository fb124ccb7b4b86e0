// What a host's actor works with.
import type { ErrandReply } from '../../proto/generated/shoal/v1/shard.js';
import type { Life } from '../../src/base/life.js';
import type { Address } from '../../src/web/url/address.js';
import type { Frontier } from '../frontier/frontier.js';
import type { Fresh } from '../frontier/spreader.js';
import type { Variants } from '../learning/variants.js';
import type { UrlRecord } from '../model/record.js';
import type { CrashGuard } from './crash-guard.js';
import type { PageQuota } from './page-quota.js';
import type { ReadingLine } from './reading-line.js';
import type { Requests } from './requests.js';

export type Crew = Readonly<{
  life: Life;
  frontier: Frontier;
  requests: Requests;
  quota: PageQuota;
  crashGuard: CrashGuard;
  readingLine: ReadingLine;
  /** Resolves once the links of a page that was stored `unspread` have been offered. */
  spread(page: Fresh): Promise<void>;
  variants: Variants;
  handover?: { holdsBack(actor: { stir(): void }): boolean };
  /** Called in the transaction that stores a URL's result. */
  stored(rowKey: string, record: UrlRecord | undefined): void;
  /** Whether a request may start in this range, this very moment. */
  mayFetch(range: number): boolean;
}>;

/**
 * A request that takes its host's next turn: for a robots.txt or, with `accept`, for what a rendered page wants.
 * `undefined` means that it was not made, or not whole.
 */
export type Errand = Readonly<{ address: Address; accept?: string; answer(reply: ErrandReply | undefined): void }>;
