// One pass over a crawl's pages with their links and bodies. Memory holds one batch for each shard.
import type { Page, PageFilter, WrittenLink } from '../../proto/generated/shoal/v1/reader.js';
import { MAX_BODY_BYTES, shownCapture, wantsBody } from '../../shards/reader/contents.js';
import { codeOf, messageOf } from '../../src/base/errors.js';
import { shown } from '../../src/reasons/reason.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import type { Address } from '../../src/web/url/address.js';
import { UrlReader } from '../../src/web/url/reader.js';
import type { Client } from './client.js';

export const EVERY_PAGE: PageFilter = { outcomes: [], statuses: [], hosts: [], include: [], exclude: [] };
export const HTML_TYPES = ['text/html', 'application/xhtml+xml'];

/** `address` is absent where the link is not an http or https URL. It has no fragment; `href` keeps that. */
type ResolvedLink = WrittenLink & { address?: Address };

export type Document = Readonly<{
  page: Page;
  /** `address.key` is the same for a page and for every link to it. */
  address: Address;
  /** The page's `<base href>`, as written. */
  base?: string;
  links: readonly ResolvedLink[];
  /** The rendered DOM, or the body with its content coding undone. Absent where it was not asked for, or is lost or damaged. */
  body?: Buffer;
  /** The response's headers, names and values in turn. Absent where the body came from another shard. */
  headers?: readonly string[];
}>;

/** `bodies` names the types whose bodies are wanted, by their start: `''` is every type. */
type Wanted = Readonly<{ links?: boolean; bodies?: readonly string[] }>;

export async function* documentsOf(client: Client, filter: PageFilter, wanted: Wanted): AsyncIterable<Document> {
  const urls = new UrlReader(await client.catalog.getSettings({}));
  const query = { ...filter, withLinks: wanted.links, withBodies: wanted.bodies && { prefixes: [...wanted.bodies] } };
  for await (const page of client.pages(query)) {
    const { written, response } = page;
    page.written = undefined;
    page.response = undefined;
    const links: ResolvedLink[] = written?.links ?? [];
    if (written) {
      const resolve = urls.resolverFor(page.url, written.base, page.charset);
      for (const link of links) link.address = resolve(link.href);
    }
    let body = response && decodeWhole(response.headers, response.body, MAX_BODY_BYTES);
    if (!body && wantsBody(query, page)) body = await bodyElsewhere(client, page);
    if (page.rendered && wanted.bodies) page.charset = 'utf-8';
    const address = urls.parseStored(page.url) as Address;
    yield { page, address, base: written?.base, links, body, headers: response?.headers };
  }
}

/** The rendered DOM or the latest capture's body, asked for by itself. Where it is damaged, `page.reason` says so. */
export async function bodyElsewhere(
  client: Pick<Client, 'body' | 'onDamage'>,
  page: Page,
): Promise<Buffer | undefined> {
  const capture = shownCapture(page);
  if (!capture) return undefined;
  const parts: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const part of client.body(capture, page.url)) {
      parts.push(part);
      bytes += part.length;
      if (bytes >= MAX_BODY_BYTES) break;
    }
  } catch (error) {
    if (codeOf(error) === 'UNDECODABLE_BODY' || codeOf(error) === 'WARC_LOST') return undefined;
    if (codeOf(error) !== 'WARC_DAMAGED') throw error;
    Object.assign(page, shown(['warc-damaged', messageOf(error)]));
    client.onDamage(messageOf(error));
    return undefined;
  }
  return Buffer.concat(parts, Math.min(bytes, MAX_BODY_BYTES));
}
