// Links and sitemap entries in flight: from when they are resolved until their records are committed.
//
// Invariant: they hold at most the budget, plus an allowance for each open request. A page whose links do not fit is
// stored with them unoffered, so that they wait on disk and not in memory.
import type { Clock } from '../../src/ports/clock.js';
import type { Outgoing } from '../offers/offers.js';
import type { WriteBuffer } from '../store/write-buffer.js';

// An address, a record, a queue entry and their JSON, each with a copy of the URL.
const BYTES_PER_OFFER = 1500;
const BYTES_PER_CHARACTER = 6;

/** About 18,000 ordinary links, which take a tenth of a second to commit. */
export const BUDGET_BYTES = 32 * 1024 * 1024;
/** About 1,000 links. One transaction takes no more, since nothing else runs meanwhile. */
const MAX_STEP_BYTES = 2 * 1024 * 1024;
/** For long work. An answer to `status` takes many turns of the event loop, and each may have a step in it. */
export const SHORT_STEP_BYTES = 512 * 1024;
/** About 140 links, which a page may always offer. Most pages have fewer that are new. */
const ALLOWANCE_BYTES = 256 * 1024;
// Work that can wait leaves most of the budget to the pages that arrive meanwhile, and keeps its commits short.
const PATIENT_BYTES = BUDGET_BYTES / 4;
const MAX_BUSY_MS = 5;

const bytesOf = ({ offer }: Outgoing): number => BYTES_PER_OFFER + BYTES_PER_CHARACTER * offer.url.length;

type Step = Readonly<{ offers: readonly Outgoing[]; isLast: boolean }>;

/** Takes offers until they pass `maxBytes`. The rest are not resolved until they are asked for. */
export function nextStep(source: Iterator<Outgoing>, maxBytes = MAX_STEP_BYTES): Step {
  const offers: Outgoing[] = [];
  for (let bytes = 0; bytes <= maxBytes; ) {
    const { done, value } = source.next();
    if (done) return { offers, isLast: true };
    offers.push(value);
    bytes += bytesOf(value);
  }
  return { offers, isLast: false };
}

export class LinkBudget {
  /** Offers whose transactions are still reading their rows. */
  #loadingBytes = 0;
  #yieldAtMs = 0;

  constructor(
    private readonly writeBuffer: WriteBuffer,
    private readonly clock: Clock,
  ) {}

  get heldBytes(): number {
    return this.#loadingBytes + this.writeBuffer.chargedBytes;
  }

  /** All of a page's offers, if they can be made in one step at this moment. */
  allAtOnce(source: Iterator<Outgoing>): readonly Outgoing[] | undefined {
    const roomBytes = Math.max(ALLOWANCE_BYTES, Math.min(MAX_STEP_BYTES, BUDGET_BYTES - this.heldBytes));
    const { offers, isLast } = nextStep(source, roomBytes);
    return isLast ? offers : undefined;
  }

  /** Counts the offers while `transaction` makes them, and from then on until they are committed. */
  async whileMaking(offers: readonly Outgoing[], transaction: Promise<void>): Promise<void> {
    let bytes = 0;
    for (const outgoing of offers) bytes += bytesOf(outgoing);
    this.#loadingBytes += bytes;
    try {
      await transaction;
    } finally {
      this.#loadingBytes -= bytes;
    }
    this.writeBuffer.charge(bytes);
  }

  /** Long work calls this between its steps. It lets the shard answer and commit, and waits while the disk is behind. */
  async pause(): Promise<void> {
    const { writeBuffer, clock } = this;
    if (clock.monotonicMs() >= this.#yieldAtMs) {
      // Not `life.sleep`, which never wakes after the end: a shard that is stopping waits for the pages that it has fetched.
      await new Promise<void>((resolve) => clock.after(0, resolve));
      this.#yieldAtMs = clock.monotonicMs() + MAX_BUSY_MS;
    }
    if (writeBuffer.congested || this.heldBytes > PATIENT_BYTES) await writeBuffer.committed();
  }
}
