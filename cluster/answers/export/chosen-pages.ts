// Narrows an export by what no shard can tell from one record. The lists that this takes are on disk.
import type { PageFilter } from '../../../proto/generated/shoal/v1/reader.js';
import type { Choice } from '../../../src/content/dom/selector.js';
import type { Client } from '../../client/client.js';

export type Narrowing = Readonly<{
  filter: PageFilter;
  choice: Choice;
  /** Only the pages that were added or changed since then. */
  sinceMs?: number;
  /** Without the pages that name another fetched page as their canonical. */
  canonicalOnly?: boolean;
}>;

/** `use` gets a view of the crawl that lists only the chosen pages. */
export async function withChosenPages<Result>(
  client: Client,
  { filter, choice, sinceMs, canonicalOnly }: Narrowing,
  use: (chosen: Client) => Promise<Result>,
): Promise<Result> {
  const tests: ((url: string) => boolean)[] = [];
  const opened: { close(): void }[] = [];
  try {
    if (sinceMs !== undefined) {
      const { Scratch } = await import('../../../src/base/scratch-db.js');
      const { changesOf } = await import('../changes/changes.js');
      const news = new Scratch('CREATE TABLE news (url TEXT PRIMARY KEY) WITHOUT ROWID', 8);
      opened.push(news);
      for await (const { url, change } of changesOf(client, { ...choice, filter, sinceMs }))
        if (change === 'added' || change === 'changed') news.add('news', url);
      tests.push((url) => news.one('SELECT 1 FROM news WHERE url = ?', url) !== undefined);
    }
    if (canonicalOnly) {
      const variants = new (await import('./variants.js')).Variants();
      opened.push(variants);
      await variants.read(client);
      tests.push((url) => !variants.has(url));
    }
    return await use(tests.length === 0 ? client : viewOf(client, (url) => tests.every((passes) => passes(url))));
  } finally {
    for (const each of opened) each.close();
  }
}

function viewOf(client: Client, isChosen: (url: string) => boolean): Client {
  const view = client.withListeners(() => {});
  view.pages = async function* (filter) {
    for await (const page of client.pages(filter)) if (isChosen(page.url)) yield page;
  };
  return view;
}
