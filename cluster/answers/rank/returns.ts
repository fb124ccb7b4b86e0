// Estimates which read pages the unread ones link back to. A chapter's sections link up to it, while the pages in an
// index do not link to the index; how many of a page's read targets link back tells the two apart.
import type { Graph } from './page-rank.js';
import { rowsIn } from './row-file.js';

// These two, and the square below, were fitted to the three manuals that docs/links.md reports on. A link back weighs
// more than one link of an average page, since leaves have fewer links and pass score among themselves first.
const LINK_BACK_WEIGHT = 6;
const MAX_RETURNED = 0.9;
// The links are kept in a Bloom filter. At 50 links a page, 3% of the missing links back are taken to be there.
const BITS_PER_PAGE = 512;
const MIN_BITS = 2 ** 23;
const MAX_BITS = 2 ** 31;

/** Shares of the score of a host's edge: what each of its pages gets back, and their sum for the host. */
type Returns = Readonly<{ toPage: Float64Array; ofHost: Float64Array }>;

export async function estimateReturns(graph: Graph, read: Float64Array): Promise<Returns> {
  const { hostOfPage, unread } = graph;
  const pages = hostOfPage.length;
  const toPage = new Float64Array(pages);
  const ofHost = new Float64Array(unread.length);
  if (unread.every((count) => count === 0)) return { toPage, ofHost };

  const links = new LinkSet(Math.min(MAX_BITS, Math.max(MIN_BITS, pages * BITS_PER_PAGE)));
  await forEachRow(graph, (source, targets) => {
    for (const target of targets) if (target < pages) links.add(source, target);
  });
  const hosts = unread.map(() => ({ linksBack: 0, linkShares: 0 }));
  await forEachRow(graph, (source, targets) => {
    const host = hostOfPage[source] as number;
    const known = targets.filter((target) => target < pages);
    const mutual = known.filter((target) => links.has(target, source)).length / Math.max(1, known.length);
    const linksBack = targets.filter((target) => target === pages + host).length * mutual ** 2;
    toPage[source] = linksBack;
    const totals = hosts[host] as (typeof hosts)[number];
    totals.linksBack += linksBack;
    totals.linkShares += 1 / Math.max(1, targets.length);
  });
  for (const [host, { linksBack, linkShares }] of hosts.entries()) {
    if (linksBack === 0) continue;
    const linkingBack = Math.min(1, linksBack / (unread[host] as number));
    ofHost[host] = Math.min(MAX_RETURNED, (LINK_BACK_WEIGHT * linkingBack * linkShares) / (read[host] as number));
  }
  for (const [page, linksBack] of toPage.entries()) {
    const host = hostOfPage[page] as number;
    if (linksBack > 0) toPage[page] = ((ofHost[host] as number) * linksBack) / (hosts[host]?.linksBack as number);
  }
  return { toPage, ofHost };
}

async function forEachRow({ rows }: Graph, use: (source: number, targets: Int32Array) => void): Promise<void> {
  for await (const block of rows()) for (const [source, targets] of rowsIn(block)) use(source, targets);
}

class LinkSet {
  readonly #bytes: Uint8Array;

  constructor(private readonly bits: number) {
    this.#bytes = new Uint8Array(bits / 8);
  }

  add(source: number, target: number): void {
    for (let salt = 1; salt <= 2; salt++) {
      const bit = this.#bitOf(source, target, salt);
      this.#bytes[bit >>> 3] = (this.#bytes[bit >>> 3] as number) | (1 << (bit & 7));
    }
  }

  has(source: number, target: number): boolean {
    return this.#isSet(this.#bitOf(source, target, 1)) && this.#isSet(this.#bitOf(source, target, 2));
  }

  #isSet(bit: number): boolean {
    return ((this.#bytes[bit >>> 3] as number) & (1 << (bit & 7))) !== 0;
  }

  #bitOf(source: number, target: number, salt: number): number {
    return (mix(mix(2 * source + salt) ^ target) >>> 0) % this.bits;
  }
}

function mix(value: number): number {
  const half = Math.imul(value ^ (value >>> 16), 0x9e3779b1);
  const whole = Math.imul(half ^ (half >>> 15), 0x85ebca6b);
  return whole ^ (whole >>> 16);
}
