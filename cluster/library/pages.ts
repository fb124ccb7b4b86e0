// Records, bodies and links, put together as the library's pages.
import type { Page as PageRecord } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf } from '../../src/base/errors.js';
import { type Byline, bylineOf } from '../../src/content/dom/byline.js';
import { type Facts, factsOf, hasText } from '../../src/content/dom/facts.js';
import { isHtml, parsePage, type Tree } from '../../src/content/dom/tree.js';
import { readContent } from '../../src/content/read/content.js';
import { isPdf } from '../../src/content/read/types.js';
import type { Selectable } from '../../src/plugins/hooks.js';
import { selectable } from '../../src/plugins/selectable.js';
import type { RawHeaders } from '../../src/ports/fetcher.js';
import { shown } from '../../src/reasons/reason.js';
import { byName } from '../../src/web/http/headers.js';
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
  for await (const { page, base, links, body, headers } of documentsOf(client, filter, { links: true, bodies: [''] })) {
    const resolved = links.flatMap(({ href, kind, text, rel }) => {
      const url = absoluteUrl(href, page.url, base, page.charset);
      return url === undefined ? [] : { url, kind, text, rel };
    });
    yield await joined(page, body, resolved, (!page.rendered && headers) || (await headersOf(client, page)));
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
  const [body, headers] = await Promise.all([
    record.outcome === 'FETCHED' ? bodyElsewhere(client, record) : undefined,
    headersOf(client, record),
  ]);
  return joined(record, body, links, headers);
}

async function headersOf(client: Client, { history }: PageRecord): Promise<RawHeaders> {
  const capture = history.at(-1);
  let headers: RawHeaders = [];
  try {
    for await (const { head } of capture
      ? client.records({ file: capture.file, places: [capture], withBytes: false })
      : [])
      headers = head?.headers ?? headers;
  } catch (error) {
    if (codeOf(error) !== 'WARC_LOST') throw error;
  }
  return headers;
}

async function joined(
  record: PageRecord,
  stored: Buffer | undefined,
  links: Link[],
  headers: RawHeaders,
): Promise<Page> {
  const { url, type } = record;
  const body = stored ?? Buffer.alloc(0);
  const charset = record.rendered ? 'utf-8' : record.charset;
  // A getter cannot wait, so a PDF is read now. Anything else is parsed only if its text is asked for.
  const content = await readContent(body, { url, type: stored ? type : 'text/plain', charset });
  let tree: Tree | undefined;
  const treeOf = (): Tree | undefined => {
    if (stored && isHtml(record)) tree ??= parsePage(body, { charset });
    return tree;
  };
  let facts: Facts | undefined;
  const fact = (name: 'description' | 'canonical'): string | undefined => {
    const parsed = treeOf();
    // Neither is in the content, so none is read.
    facts ??= parsed && factsOf(parsed, url, { roots: [], skip: () => false });
    return facts?.[name] || undefined;
  };
  let markdown: string | undefined;
  let byline: Byline | undefined;
  const said = (): Byline => {
    const parsed = treeOf();
    byline ??= parsed ? bylineOf(parsed) : {};
    return byline;
  };
  const row = libraryRow(record);
  const page: Omit<Page, keyof Selectable> = {
    ...row,
    ...(isPdf(record) && { title: content.title || undefined }),
    ...(content.fault && shown(content.fault)),
    charset,
    body,
    get text() {
      return content.text ?? '';
    },
    get markdown() {
      markdown ??= (stored && (hasText(record) || isPdf(record)) && content.markdown(record.fetchedAtMs ?? 0)) || '';
      return markdown;
    },
    get description() {
      return fact('description');
    },
    get canonical() {
      return fact('canonical');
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
    headers: { ...byName(headers) },
    items: row.data === undefined ? [] : [row.data].flat(),
    links,
  };
  // Not enumerable, so that a page can be cloned and compared as plain data.
  const methods = Object.entries(selectable(url, treeOf)).map(([name, value]) => [name, { value }]);
  return Object.defineProperties(page, Object.fromEntries(methods)) as Page;
}

const dateOf = (time: string | undefined): Date | undefined => (time === undefined ? undefined : new Date(time));
