// The crawls that a check runs for itself: of the site, and of the links that lead out of it.
import { join } from 'node:path';
import type { SeedBatch, Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { ShoalError } from '../../../src/base/errors.js';
import { type TemporaryFolder, temporaryFolder } from '../../../src/base/temporary.js';
import { MAX_BATCH_SEEDS } from '../../../src/seeds/batches.js';
import { mergeGiven, resolveSettings } from '../../../src/settings/resolve.js';
import type { Given } from '../../../src/settings/settings.js';
import type { Client } from '../../client/client.js';
import { openClient } from '../../client/open.js';
import { type CrawlOptions, startCrawl } from '../../run/embedded/crawl.js';
import type { Ask } from './check.js';
import { MAX_REDIRECTS } from './targets.js';

// A probe needs only the status. The start of the body is read for a meta refresh.
const PROBE_BYTES = 64_000;
// Where a fragment has to be found. A larger page's fragments go unchecked.
const PROBE_PAGE_BYTES = 2_000_000;

/** Someone waits for a check, so it is less patient than a crawl. The user's settings win. */
const DEFAULTS: Given = { 'max-redirects': MAX_REDIRECTS, retries: 1, 'min-free': 50e6 };
export const SITE_DEFAULTS: Given = { ...DEFAULTS, assets: 'all', 'outside-assets': false };
const PROBE_DEFAULTS: Given = { ...DEFAULTS, timeout: 15_000 };

// Probed URLs are their crawl's seeds, so it must get nothing that is meant for the seeds' hosts, such as a login.
// biome-ignore format: a list of words
const PROBE_INHERITS = [
  'strip-param', 'ignore-query', 'block-list', 'max-time', 'min-free', 'delay', 'concurrency', 'address-rate',
  'max-rate', 'max-bandwidth', 'max-redirects', 'timeout', 'retries', 'allow-net', 'dns', 'ca', 'proxy', 'legacy-tls',
  'contact', 'user-agent', 'exclude',
];

export type Phase = 'site' | 'links';
type Watcher = Readonly<{
  signal?: AbortSignal;
  /** Hears of each crawl as it starts. */
  onStart?: (phase: Phase, client: Client, ended: Promise<Status>) => void;
}>;

export class ScratchCrawls {
  #root?: TemporaryFolder;
  readonly #clients: Client[] = [];

  constructor(private readonly watcher: Watcher = {}) {}

  /** Without `dir` it is gone on `close`. */
  async crawl(phase: Phase, options: Pick<CrawlOptions, 'given' | 'seeds' | 'fresh'> & { dir?: string }) {
    const { signal, onStart } = this.watcher;
    const dir = options.dir ?? join(this.#scratch(), phase);
    const crawl = await startCrawl({ ...options, dir, signal });
    try {
      onStart?.(phase, crawl.client, crawl.ended);
      const { stopReason, stopDetail = '' } = await crawl.ended;
      if (stopReason === 'login')
        throw new ShoalError('LOGIN_FAILED', 'halted', `The check is not whole. ${stopDetail}`);
      if (stopReason === 'min-free') {
        const message = `The disk of ${dir} is nearly full, so the check is not whole. Make room, or lower --min-free.`;
        throw new ShoalError('DISK_FULL', 'halted', message);
      }
    } finally {
      await crawl.close();
    }
    signal?.throwIfAborted();
    const client = await openClient({ dir });
    this.#clients.push(client);
    return { client, wasFinished: crawl.wasFinished };
  }

  /** Asks for each URL, under robots.txt and the address guard, and follows only redirects. */
  async probe(asks: () => AsyncIterable<Ask & { allowPrivate: boolean }>, said: Given): Promise<Client | undefined> {
    let maxBytes = 0;
    for await (const { needsBody } of asks()) maxBytes = Math.max(maxBytes, needsBody ? PROBE_PAGE_BYTES : PROBE_BYTES);
    if (maxBytes === 0) return undefined;
    const inherited = Object.fromEntries(PROBE_INHERITS.map((name) => [name, said[name] ?? undefined]));
    const given = {
      ...mergeGiven(PROBE_DEFAULTS, inherited),
      scope: 'page',
      'max-depth': 0,
      assets: 'none',
      sitemaps: false,
      'max-size': Math.min(maxBytes, resolveSettings(said).maxSizeBytes),
    };
    async function* seeds(): AsyncIterable<SeedBatch> {
      for (const allowPrivate of [true, false]) {
        const urls = new Set<string>();
        for await (const ask of asks()) {
          if (ask.allowPrivate !== allowPrivate || urls.add(ask.address.url).size < MAX_BATCH_SEEDS) continue;
          yield { urls: [...urls], allowPrivate };
          urls.clear();
        }
        if (urls.size > 0) yield { urls: [...urls], allowPrivate };
      }
    }
    return (await this.crawl('links', { given, seeds })).client;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#clients.splice(0).map((client) => client.close()));
    this.#root?.remove();
  }

  #scratch(): string {
    this.#root ??= temporaryFolder('shoal-check-');
    return this.#root.path;
  }
}
