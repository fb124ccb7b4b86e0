// Which pages name another fetched page as their canonical. It reads their stored links, and parses no body.
import { Scratch } from '../../../src/base/scratch-db.js';
import { UrlReader } from '../../../src/web/url/reader.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';

/** `next` is the key of a page's canonical, or of a redirect's target. */
type Step = Readonly<{ isFetched: number; next: string | null }>;

// Canonicals and redirects in a row. A page with a longer way is kept.
const MAX_STEPS = 20;

export class Variants {
  readonly #steps = new Scratch('CREATE TABLE steps (key TEXT PRIMARY KEY, isFetched, next) WITHOUT ROWID', 8);
  #urls = new UrlReader();

  async read(client: Client): Promise<void> {
    const urls = new UrlReader(await client.catalog.getSettings({}));
    this.#urls = urls;
    for await (const page of client.pages({ ...EVERY_PAGE, outcomes: ['FETCHED', 'REDIRECTED'], withLinks: true })) {
      const { url, outcome, written, charset, redirectTo } = page;
      const isFetched = outcome === 'FETCHED';
      const href = isFetched ? written?.links.find(({ kind }) => kind === 'canonical')?.href : redirectTo;
      const key = urls.parse(url)?.key;
      const next = href && urls.resolverFor(url, written?.base, charset)(href)?.key;
      this.#steps.add('steps', key, Number(isFetched), next === key ? undefined : next);
    }
  }

  /** Pages that name each other in a ring are no variants, or none of them would be left. */
  has(url: string): boolean {
    const own = this.#urls.parse(url)?.key;
    const seen = new Set<string>();
    let hasMetPage = false;
    for (let key = own; key; ) {
      if (seen.has(key)) return key !== own && hasMetPage;
      if (seen.add(key).size > MAX_STEPS) return false;
      const step = this.#steps.one<Step>('SELECT isFetched, next FROM steps WHERE key = ?', key);
      hasMetPage ||= key !== own && step?.isFetched === 1;
      key = step?.next ?? undefined;
    }
    return hasMetPage;
  }

  close(): void {
    this.#steps.close();
  }
}
