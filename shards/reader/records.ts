// Stored records as they lie on disk, for an export that indexes or copies them.
import type { Capture, RecordHead, RecordPart, RecordQuery } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf } from '../../src/base/errors.js';
import type { Files } from '../../src/ports/files.js';
import { locate, Malformed } from '../../src/warc/damage.js';
import { parseResponse } from '../../src/warc/http-message.js';
import { readRecord, type WarcRecord } from '../../src/warc/reader.js';
import { headerValue } from '../../src/web/http/headers.js';

const PART_BYTES = 256 * 1024;
// Servers refuse a request far shorter than this.
const MAX_REQUEST_BYTES = 64 * 1024;

export async function* readRecords(files: Files, { file, places, withBytes }: RecordQuery): AsyncIterable<RecordPart> {
  const size = await files.size(file);
  if (size === undefined) throw locate(new Malformed('the file is missing'), file, 0);
  for (const { offset, length } of places) {
    const record = await readRecord(files, file, offset, length > 0 ? Math.min(size, offset + length) : size);
    let head: RecordHead | undefined = headOf(record, file);
    const end = withBytes ? await endOfExchange(files, file, size, record) : offset;
    for (let at = offset; head || at < end; at += PART_BYTES) {
      yield { head, bytes: withBytes ? await files.read(file, at, Math.min(PART_BYTES, end - at)) : Buffer.alloc(0) };
      head = undefined;
    }
  }
}

function headOf({ type, offset, length, header, block }: WarcRecord, file: string): RecordHead {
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
  try {
    const next = await readRecord(files, file, end, Math.min(size, end + MAX_REQUEST_BYTES));
    return next.header('WARC-Concurrent-To') === response.header('WARC-Record-ID') ? end + next.length : end;
  } catch (error) {
    if (codeOf(error) === 'WARC_DAMAGED') return end;
    throw error;
  }
}
