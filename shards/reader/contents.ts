// Adds their links and responses to listed pages, for a client that reads a whole crawl in one pass.
import type {
  Capture,
  Page,
  PageBatch,
  PageFilter,
  StoredResponse,
  WrittenLinks,
} from '../../proto/generated/shoal/v1/reader.js';
import { codeOf, messageOf } from '../../src/base/errors.js';
import { readStored } from '../../src/net/render/dom-record.js';
import type { Files } from '../../src/ports/files.js';
import type { Store } from '../../src/ports/store.js';
import { linksKey } from '../model/keys.js';
import type { StoredLinks } from '../model/record.js';
import { linkFilter } from './link-filter.js';

// A batch is sent once it is this large, so that the crawl beside it is never held up for long.
const BATCH_BYTES = 512 * 1024;
const LINKS_PER_READ = 5000;
// A larger response is streamed by itself, with ReadCapture.
const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;
// Text past this is not analysed. No honest page comes near it.
export const MAX_BODY_BYTES = 32 * 1024 * 1024;

/** Gives at least one batch. */
export async function* withContents(
  pages: Page[],
  filter: PageFilter,
  store: Store,
  files: Files,
): AsyncIterable<PageBatch> {
  if (!filter.withLinks && !filter.withBodies) return yield { pages };
  const narrow = filter.linksTo && linkFilter(filter.linksTo);
  let batch: Page[] = [];
  let bytes = 0;
  const linksRows = linksRowsOf(filter.withLinks ? pages.filter(({ links }) => links > 0) : [], store);
  for (const page of pages) {
    const row = filter.withLinks && page.links > 0 ? (await linksRows.next()).value : undefined;
    if (row !== undefined) page.written = writtenOf(JSON.parse(row));
    if (narrow && page.written) page.written = narrow(page, page.written);
    if (!narrow || page.written?.links.length) {
      if (wantsBody(filter, page)) page.response = await responseOf(page, files);
      batch.push(page);
    }
    bytes += (row?.length ?? 0) + (page.response?.body.length ?? 0);
    if (bytes < BATCH_BYTES) continue;
    yield { pages: batch };
    batch = [];
    bytes = 0;
  }
  yield { pages: batch };
}

/** Each page's row of links. A trip to the store costs more than a row does, so it reads ahead. */
async function* linksRowsOf(pages: Page[], store: Store): AsyncGenerator<string | undefined, undefined> {
  while (pages.length > 0) {
    const keys: string[] = [];
    for (let links = 0; links < LINKS_PER_READ && pages.length > 0; ) {
      const page = pages.shift() as Page;
      keys.push(linksKey(page.sortKey));
      links += page.links;
    }
    yield* await store.getMany(keys);
  }
}

export function wantsBody({ withBodies }: PageFilter, { outcome, type = '' }: Page): boolean {
  return (
    outcome === 'FETCHED' && withBodies !== undefined && withBodies.prefixes.some((start) => type.startsWith(start))
  );
}

function writtenOf({ base, links }: StoredLinks): WrittenLinks {
  return {
    base,
    links: links.map(([href, kind, text, rel, hreflang]) => ({
      href,
      kind,
      text,
      rel,
      hreflang: hreflang ?? undefined,
    })),
  };
}

/** What the page's text is read from: its rendered DOM, or else its latest response. */
export const shownCapture = ({ rendered, history }: Page): Capture | undefined => rendered ?? history.at(-1);

export const unreadable = (url: string | undefined, error: unknown): string =>
  `The stored copy of ${url ?? 'a page'} cannot be read. ${messageOf(error)}`;

async function responseOf(page: Page, files: Files): Promise<StoredResponse | undefined> {
  const capture = shownCapture(page);
  if (!capture || capture.length > MAX_RESPONSE_BYTES) return undefined;
  try {
    const { head, body } = await readStored(files, capture);
    return body.length > MAX_RESPONSE_BYTES ? undefined : { headers: [...head.headers], body };
  } catch (error) {
    // The client asks the shard that has the file, and hears of any real damage then.
    if (codeOf(error) === 'WARC_DAMAGED' || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
