import { openClient } from '../client/open.js';
import { insisting, pagesOf } from './pages.js';
import type { Page, ReadOptions } from './types.js';

/** Yields the pages that a crawl's directory holds. It fetches nothing and changes nothing. */
export async function* open(dir: string, options: ReadOptions = {}): AsyncGenerator<Page, void> {
  const client = await openClient({ dir });
  try {
    yield* pagesOf(insisting(client), options);
  } finally {
    await client.close();
  }
}
