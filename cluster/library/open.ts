import { ShoalError } from '../../src/base/errors.js';
import { openClient } from '../client/open.js';
import { pagesOf, strict } from './pages.js';
import type { Page, ReadOptions } from './types.js';

/** Yields the pages that a crawl's directory holds. It fetches nothing and changes nothing. */
export async function* open(dir: string, options: ReadOptions = {}): AsyncGenerator<Page, void> {
  if (typeof dir !== 'string')
    throw new ShoalError('BAD_TARGET', 'input', "Give open() a crawl's directory, as in open('shoal-data').");
  const client = await openClient({ dir });
  try {
    yield* pagesOf(strict(client), options);
  } finally {
    await client.close();
  }
}
