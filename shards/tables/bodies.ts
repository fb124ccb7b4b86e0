// A page's stored body and headers, for a job of the reader's threads.
import { constants, gunzipSync } from 'node:zlib';
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf, orUndefined } from '../../src/base/errors.js';
import { readStored } from '../../src/net/render/dom-record.js';
import type { Files } from '../../src/ports/files.js';
import { parseResponse } from '../../src/warc/http-message.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { MAX_BODY_BYTES, shownCapture, unreadable } from '../reader/contents.js';

// Of a larger record, such as a film's, the headers are looked for in this much.
const HEAD_BYTES = 128 * 1024;

/** `damage` is the sentence for `onDamage`. With `isAbsent` the file is not here, and may be on another shard. */
export type Unreadable = Readonly<{ damage: string; isAbsent: boolean }>;
type Stored = Pick<Page, 'url' | 'history' | 'rendered'>;

/** The rendered DOM, which is UTF-8, or else the latest response's body with its content coding undone. */
export async function bodyOf(
  files: Files,
  page: Stored,
): Promise<Readonly<{ body: Buffer; headers: readonly string[] }> | Unreadable> {
  return unlessDamaged(files, page, shownCapture(page as Page), async (capture) => {
    const { head, body } = await readStored(files, capture);
    return { body: decodeWhole(head.headers, body, MAX_BODY_BYTES), headers: head.headers };
  });
}

/** Of the latest response: names and values in turn. */
export function headersOf(files: Files, page: Stored): Promise<Readonly<{ headers: readonly string[] }> | Unreadable> {
  return unlessDamaged(files, page, page.history.at(-1), async (capture) => {
    const head = (await headAlone(files, capture)) ?? (await readStored(files, capture)).head;
    return { headers: head.headers };
  });
}

async function headAlone(files: Files, { file, offset, length }: Capture) {
  if (length <= HEAD_BYTES || (await files.size(file)) === undefined) return undefined;
  const start = await files.read(file, offset, HEAD_BYTES);
  const record = orUndefined(() => gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }));
  const block = record?.subarray(record.indexOf('\r\n\r\n') + 4);
  return block?.includes('\r\n\r\n') ? parseResponse(block)?.head : undefined;
}

async function unlessDamaged<Result>(
  files: Files,
  { url }: Stored,
  capture: Capture | undefined,
  read: (capture: Capture) => Promise<Result>,
): Promise<Result | Unreadable> {
  if (!capture) return { damage: `${url} has no stored copy.`, isAbsent: true };
  try {
    return await read(capture);
  } catch (error) {
    if (codeOf(error) !== 'WARC_DAMAGED') throw error;
    return { damage: unreadable(url, error), isAbsent: (await files.size(capture.file)) === undefined };
  }
}
