// Records, bodies and links, put together as the library's pages.
import type { Page as PageRecord } from '../../proto/generated/shoal/v1/reader.js';
import { type Byline, bylineOf } from '../../src/content/dom/byline.js';
import { isHtml, parsePage } from '../../src/content/dom/tree.js';
import { readContent } from '../../src/content/read/content.js';
import { isPdf } from '../../src/content/read/types.js';
import { shown } from '../../src/reasons/reason.js';
import { absoluteUrl } from '../../src/web/url/resolve.js';
import type { Client } from '../client/client.js';
import { bodyElsewhere, documentsOf, EVERY_PAGE } from '../client/documents.js';
import { libraryRow } from '../client/page-row.js';
import { outcomesOf } from './input.js';
import type { Link, Page, ReadOptions } from './types.js';

/** A program cannot see a warning, so an answer that lacks a shard is an error. */
export const strict = (client: Client): Client =>
  client.withListeners((_shardId, error) => {
    throw error;
  });

export async function* pagesOf(client: Client, options: ReadOptions): AsyncGenerator<Page, void> {
  const filter = { ...EVERY_PAGE, outcomes: outcomesOf(options) };
  options.signal?.throwIfAborted();
  for await (const { page, base, links, body } of documentsOf(client, filter, { links: true, bodies: [''] })) {
    const resolved = links.flatMap(({ href, kind, text, rel }) => {
      const url = absoluteUrl(href, page.url, base, page.charset);
      return url === undefined ? [] : { url, kind, text, rel };
    });
    yield await joined(page, body, resolved);
    options.signal?.throwIfAborted();
  }
}

export async function pageAt(client: Client, url: string): Promise<Page | undefined> {
  const record = await client.page(url);
  if (!record) return undefined;
  const links: Link[] = [];
  if (record.links > 0) {
    for await (const { to, kind, text, rel, invalid } of client.links(url))
      if (!invalid && kind !== 'redirect') links.push({ url: to, kind, text, rel });
  }
  const body = record.outcome === 'FETCHED' ? await bodyElsewhere(client, record) : undefined;
  return joined(record, body, links);
}

async function joined(record: PageRecord, stored: Buffer | undefined, links: Link[]): Promise<Page> {
  const { url, type } = record;
  const body = stored ?? Buffer.alloc(0);
  const charset = record.rendered ? 'utf-8' : record.charset;
  // A getter cannot wait, so a PDF is read now. Anything else is parsed only if its text is asked for.
  const content = await readContent(body, { url, type: stored ? type : 'text/plain', charset });
  let byline: Byline | undefined;
  const said = (): Byline => {
    byline ??= isHtml(record) ? bylineOf(parsePage(body, { charset })) : {};
    return byline;
  };
  return {
    ...libraryRow(record),
    ...(isPdf(record) && { title: content.title || undefined }),
    ...(content.fault && shown(content.fault)),
    charset,
    body,
    get text() {
      return content.text ?? '';
    },
    get author() {
      return said().author;
    },
    get publishedAt() {
      return dateOf(said().publishedAt);
    },
    get modifiedAt() {
      return dateOf(said().modifiedAt);
    },
    links,
  };
}

const dateOf = (time: string | undefined): Date | undefined => (time === undefined ? undefined : new Date(time));
