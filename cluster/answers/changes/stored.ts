// One stored capture, read by itself as a visit reads a response. The page's record speaks only of the latest.
import type { Capture, Page } from '../../../proto/generated/shoal/v1/reader.js';
import type { Observation } from '../../../shards/model/conclusion.js';
import { conclude } from '../../../shards/visit/conclude.js';
import { codeOf } from '../../../src/base/errors.js';
import { BodyReader } from '../../../src/content/body/body-reader.js';
import { DOM_HEAD } from '../../../src/net/render/dom-record.js';
import type { Response } from '../../../src/ports/fetcher.js';
import type { Client } from '../../client/client.js';
import { bodyElsewhere } from '../../client/documents.js';

/** The content coding is undone, in `response` too. */
export type Stored = Readonly<{ body: Buffer; response: Response; observation: Observation }>;

const NO_TIMINGS = { dnsMs: 0, connectMs: 0, tlsMs: 0, waitMs: 0, receiveMs: 0 };

/** `undefined` where it is lost or damaged. */
export async function readStored(client: Client, page: Page, capture: Capture): Promise<Stored | undefined> {
  const headers = capture.isDom ? DOM_HEAD.headers : await headersOf(client, page, capture);
  const body = headers && (await bodyElsewhere(client, { ...page, history: [capture], rendered: undefined }));
  if (!headers || !body) return undefined;
  const head = { httpVersion: '1.1', status: capture.status, statusText: '', headers };
  const cut = page.truncated && capture === page.history.at(-1) ? 'unspecified' : undefined;
  const response: Response = { head, body: [body], decodedBytes: body.length, cut };
  const reader = new BodyReader(page.url, () => true);
  reader.head(head);
  reader.write(body);
  const exchange = { requestHead: '', timings: NO_TIMINGS, response };
  const { observation } = conclude(page.url, exchange, reader.end(), { maxSizeBytes: Infinity, atMs: capture.atMs });
  return { body, response, observation };
}

async function headersOf(client: Client, page: Page, capture: Capture): Promise<readonly string[] | undefined> {
  const query = { file: capture.file, places: [{ ...capture, url: page.url }], withBytes: false };
  let headers: string[] = [];
  try {
    for await (const { head } of client.records(query)) if (head) headers = head.headers;
  } catch (error) {
    if (codeOf(error) === 'WARC_LOST') return undefined;
    throw error;
  }
  const isCoding = (at: number): boolean => headers[at - (at % 2)]?.toLowerCase() === 'content-encoding';
  const kept = headers.filter((_, at) => !isCoding(at));
  // A 304 names no type, and a shard of an earlier release sends no headers.
  const isTyped = kept.some((name, at) => at % 2 === 0 && name.toLowerCase() === 'content-type');
  const charset = page.charset ? `; charset=${page.charset}` : '';
  return isTyped || !page.type ? kept : [...kept, 'content-type', page.type + charset];
}
