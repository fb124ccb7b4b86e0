// What one pass sends to one shard's index, in batches.
import type { ShardPlace } from '../../../proto/generated/shoal/v1/catalog.js';
import type { IndexBody } from '../../../proto/generated/shoal/v1/search.js';
import { shownCapture } from '../../../shards/reader/contents.js';
import { isPdf } from '../../../src/content/read/types.js';
import { bodyElsewhere, type Document } from '../../client/documents.js';
import type { Indexes } from './indexes.js';

// A batch is sent once it reaches any of these.
const BATCH_PAGES = 128;
const BATCH_BYTES = 2 * 1024 * 1024;
const BATCH_ANCHORS = 10_000;

type Listed = Pick<Document, 'page' | 'body'> & Readonly<{ key: string; url: string; stamp: string; rank: number }>;

export class Feed {
  #pages: Listed[] = [];
  #bytes = 0;
  /** Texts by the key that they lead to. Most are repeated on page after page. */
  #anchors = new Map<string, Set<string>>();
  #anchorCount = 0;

  constructor(
    private readonly indexes: Indexes,
    private readonly shard: ShardPlace,
    private readonly pass: number,
  ) {}

  get isFull(): boolean {
    return this.#pages.length >= BATCH_PAGES || this.#bytes >= BATCH_BYTES || this.#anchorCount >= BATCH_ANCHORS;
  }

  addPage({ page, address, body }: Document, rank: number): void {
    const stamp = [shownCapture(page)?.digest, page.type, page.charset].join(' ');
    this.#pages.push({ page, body, key: address.key, url: page.url, stamp, rank });
    this.#bytes += body?.length ?? 0;
  }

  addAnchor(key: string, text: string): void {
    const texts = this.#anchors.get(key) ?? new Set();
    if (texts.has(text)) return;
    this.#anchors.set(key, texts.add(text));
    this.#anchorCount++;
  }

  async send(): Promise<void> {
    const { indexes, shard, pass } = this;
    const listed = this.#pages;
    const pages = listed.map(({ key, url, stamp, rank }) => ({ key, url, stamp, rank }));
    const anchors = [...this.#anchors].flatMap(([key, texts]) => [...texts].map((text) => ({ key, text })));
    this.#pages = [];
    this.#anchors = new Map();
    this.#bytes = 0;
    this.#anchorCount = 0;
    const wanted = new Set((await indexes.ask(shard, (index) => index.listInPass({ pass, pages, anchors })))?.keys);
    await this.#sendBodies(listed.filter(({ key }) => wanted.has(key)));
  }

  async end(crawlVersion: string): Promise<void> {
    const step = () => this.indexes.ask(this.shard, (index) => index.endPass({ pass: this.pass, crawlVersion }));
    while ((await step())?.done === false);
  }

  async #sendBodies(pages: readonly Listed[]): Promise<void> {
    let bodies: IndexBody[] = [];
    let bytes = 0;
    for (const [at, { page, key, url, stamp, body: read }] of pages.entries()) {
      const body = read ?? (await bodyElsewhere(this.indexes.client, page));
      if (body) bodies.push({ key, url, stamp, type: page.type, charset: page.charset, body });
      bytes += body?.length ?? 0;
      // A small PDF can take long, so no call has two.
      if (bytes < BATCH_BYTES && !isPdf(page) && at < pages.length - 1) continue;
      await this.indexes.ask(this.shard, (index) => index.addBodies({ bodies }));
      bodies = [];
      bytes = 0;
    }
  }
}
