// `crawl` may be given its seeds again, or more of the same sites. Another site's are more likely a forgotten --dir.
import { createHash } from 'node:crypto';
import type { SeedBatch } from '../../../proto/generated/shoal/v1/catalog.js';
import { ShoalError } from '../../../src/base/errors.js';
import { siteOf } from '../../../src/web/url/site.js';
import type { DurableState } from '../../catalog/durable-state.js';
import { batchAt } from '../../catalog/seed-log.js';

// The sites are one bit each, in 16 MiB. With a million of them, under 1% of other sites pass for known.
const SITE_BITS = 2 ** 27;

export class SeedGate {
  readonly #batches: number;
  readonly #takesAnySite: boolean;
  #logged?: Set<string>;
  #sites?: Uint8Array;

  constructor(
    private readonly durable: DurableState,
    private readonly dir: string,
  ) {
    const { batches, loading } = durable.state.seeds;
    this.#batches = batches;
    this.#takesAnySite = batches === 0 || loading === true;
  }

  /** False for a batch that is in the log already. Throws where it has a seed of another site. */
  async isNew(batch: SeedBatch): Promise<boolean> {
    if (this.#batches === 0) return true;
    if (!this.#logged) {
      this.#logged = new Set();
      for await (const logged of this.#log()) this.#logged.add(digestOf(logged));
    }
    if (this.#logged.has(digestOf(batch))) return false;
    if (this.#takesAnySite) return true;

    this.#sites ??= await this.#readSites();
    for (const url of batch.urls) {
      const bit = bitOf(url);
      if (((this.#sites[bit >>> 3] as number) & (1 << (bit & 7))) !== 0) continue;
      const message =
        `${this.dir} holds a crawl of ${this.durable.state.seeds.first[0]}, and ${url} is another site. ` +
        'Give it a directory of its own with --dir, put it in this crawl with `shoal add`, or start over with --fresh.';
      throw new ShoalError('OTHER_SITE', 'input', message);
    }
    return true;
  }

  async #readSites(): Promise<Uint8Array> {
    const sites = new Uint8Array(SITE_BITS / 8);
    for await (const { urls } of this.#log()) {
      for (const bit of urls.map(bitOf)) sites[bit >>> 3] = (sites[bit >>> 3] as number) | (1 << (bit & 7));
    }
    return sites;
  }

  async *#log(): AsyncIterable<SeedBatch> {
    for (let index = 0; index < this.#batches; index++) yield await batchAt(this.durable, index);
  }
}

const sha1 = (text: string): Buffer => createHash('sha1').update(text).digest();

function digestOf({ urls, allowPrivate }: SeedBatch): string {
  return sha1(`${allowPrivate} ${urls.map((url) => url.split('#', 1)[0]).join(' ')}`).toString('base64');
}

/** Two ports of one machine are two sites to their user. */
function bitOf(url: string): number {
  const { hostname, port } = new URL(url);
  return sha1(`${siteOf(hostname)} ${port}`).readUInt32BE() % SITE_BITS;
}
