// Stored records as they lie on disk, for an export that indexes or copies them.
import type { Capture, RecordHead, RecordPart, RecordQuery } from '../../proto/generated/shoal/v1/reader.js';
import { ignoring } from '../../src/base/errors.js';
import type { Files } from '../../src/ports/files.js';
import { locate, Malformed } from '../../src/warc/damage.js';
import { parseResponse } from '../../src/warc/http-message.js';
import { readRecord, type WarcRecord } from '../../src/warc/reader.js';
import { headerValue } from '../../src/web/http/headers.js';

const PART_BYTES = 256 * 1024;
// How far to read for a request: servers refuse a head far shorter than the first, and a POST's body has at most 1 MiB.
const REQUEST_BYTES = [64 * 1024, 2 * 1024 * 1024];

export async function* readRecords(files: Files, { file, places, withBytes }: RecordQuery): AsyncIterable<RecordPart> {
  const size = await files.size(file);
  if (size === undefined) throw locate(new Malformed('the file is missing'), file, 0);
  for (const { offset, length } of places) {
    const record = await readRecord(files, file, offset, length > 0 ? Math.min(size, offset + length) : size);
    let head: RecordHead | undefined = headOf(record, file);
    const end = withBytes ? await endOfExchange(files, file, size, record) : offset;
    const partBytes = record.type === 'revisit' ? Math.max(PART_BYTES, record.length) : PART_BYTES;
    for (let at = offset; head || at < end; at += partBytes) {
      yield { head, bytes: withBytes ? await files.read(file, at, Math.min(partBytes, end - at)) : Buffer.alloc(0) };
      head = undefined;
    }
  }
}

export function headOf({ type, offset, length, header, block }: WarcRecord, file: string): RecordHead {
  const response = type === 'response' || type === 'revisit' ? parseResponse(block) : undefined;
  if (!response) throw locate(new Malformed('no response record starts here'), file, offset);
  const capture: Capture = {
    file,
    offset,
    length,
    url: header('WARC-Target-URI'),
    digest: header('WARC-Payload-Digest') ?? '',
    atMs: Date.parse(header('WARC-Date') ?? ''),
    status: response.head.status,
  };
  return {
    capture,
    contentType: headerValue(response.head.headers, 'content-type'),
    contentEncoding: headerValue(response.head.headers, 'content-encoding'),
    headers: [...response.head.headers],
    originalFile: header('WARC-Refers-To-Filename'),
    originalOffset: Number(header('WARC-Refers-To-File-Offset') ?? 0),
  };
}

/** A request lies just after its response. An imported response may have none. */
async function endOfExchange(files: Files, file: string, size: number, response: WarcRecord): Promise<number> {
  const end = response.offset + response.length;
  for (const bytes of REQUEST_BYTES) {
    const next = await readRecord(files, file, end, Math.min(size, end + bytes)).catch(ignoring('WARC_DAMAGED'));
    if (next) return isRequestOf(response, next) ? end + next.length : end;
  }
  return end;
}

export function isRequestOf(response: WarcRecord, next: WarcRecord): boolean {
  return next.header('WARC-Concurrent-To') === response.header('WARC-Record-ID');
}
