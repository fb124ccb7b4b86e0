// Reads WARC 1.0 and 1.1 files, ours and other tools': plain, gzipped by record, or gzipped whole.
import type { ResponseHead } from '../ports/fetcher.js';
import type { Files } from '../ports/files.js';
import { headerValue } from '../web/http/headers.js';
import { locate, Malformed } from './damage.js';
import { contradicts } from './digest.js';
import { FileWindow } from './file-window.js';
import { isGzip, Member } from './gunzip.js';
import { parseResponse, payloadOf, splitMessage } from './http-message.js';
import { type Split, Splitter } from './splitter.js';

export type WarcRecord = Readonly<{
  /** `WARC-Type`, in lower case. */
  type: string;
  /** Where the record lies in the file: its gzip member or, in a plain file, its header and block. */
  offset: number;
  /** 0 for a record that has no gzip member to itself, and so cannot be read alone. */
  length: number;
  /** The first WARC header of that name, in any case. A target URI comes without `<>`; a record id keeps them. */
  header(name: string): string | undefined;
  block: Buffer;
}>;

export type StoredResponse = { url: string; head: ResponseHead; body: Buffer; truncated?: string };

/** Throws `WARC_DAMAGED` unless a whole response record, or a revisit of ours, lies at `place`. */
export async function readResponse(
  files: Files,
  { file, offset, length }: Readonly<{ file: string; offset: number; length: number }>,
): Promise<StoredResponse> {
  for await (const record of recordsIn(new FileWindow(files, file, offset + length), file, offset)) {
    const response = record.type === 'revisit' ? await revisited(files, record, file) : responseOf(record);
    const url = record.header('WARC-Target-URI');
    if (!response || url === undefined) break;
    const truncated = record.header('WARC-Truncated');
    return truncated === undefined ? { url, ...response } : { url, ...response, truncated };
  }
  throw locate(new Malformed('no response record starts here'), file, offset);
}

async function revisited(files: Files, revisit: WarcRecord, ownFile: string): Promise<ReturnType<typeof responseOf>> {
  const file = revisit.header('WARC-Refers-To-Filename');
  const offset = Number(revisit.header('WARC-Refers-To-File-Offset'));
  const own = parseResponse(revisit.block);
  if (file === undefined || !Number.isSafeInteger(offset) || offset < 0 || !own) return undefined;
  const end = file === ownFile ? revisit.offset : ((await files.size(file)) ?? 0);
  for await (const record of recordsIn(new FileWindow(files, file, end), file, offset)) {
    const original = responseOf(record);
    if (!original || record.header('WARC-Payload-Digest') !== revisit.header('WARC-Payload-Digest')) break;
    const head = revisit.header('WARC-Protocol') === 'h2' ? { ...own.head, httpVersion: '2' } : own.head;
    return head.status === 304 ? original : { head, body: original.body };
  }
  throw locate(new Malformed('the body that a revisit record refers to is not here'), file, offset);
}

/** The record that starts at `offset`. Throws `WARC_DAMAGED` unless it is whole before `end`. */
export async function readRecord(files: Files, file: string, offset: number, end: number): Promise<WarcRecord> {
  for await (const record of recordsIn(new FileWindow(files, file, end), file, offset)) return record;
  throw locate(new Malformed('no record starts here'), file, offset);
}

/** Every record before `endOffset`, one in memory at a time. Throws `WARC_DAMAGED` on reaching a damaged one. */
export async function* scanWarc(files: Files, name: string, endOffset?: number, start = 0): AsyncIterable<WarcRecord> {
  const end = endOffset ?? (await files.size(name));
  if (end === undefined) throw locate(new Malformed('the file is missing'), name, 0);
  yield* recordsIn(new FileWindow(files, name, end), name, start);
}

/** The HTTP response in a response record. Its body has no chunking, and is still content-encoded. */
export function responseOf(record: WarcRecord): { head: ResponseHead; body: Buffer } | undefined {
  const response = record.type === 'response' ? parseResponse(record.block) : undefined;
  if (!response || record.header('WARC-Protocol') !== 'h2') return response;
  return { head: { ...response.head, httpVersion: '2' }, body: response.body };
}

/** The names of the digest headers that the record's bytes contradict. */
export function digestFaults(record: WarcRecord): string[] {
  const faults: string[] = [];
  const blockDigest = record.header('WARC-Block-Digest');
  if (blockDigest && contradicts(blockDigest, record.block)) faults.push('WARC-Block-Digest');
  const payloadDigest = record.header('WARC-Payload-Digest');
  // The payload of a revisit or of a segment lies, in whole or in part, in another record.
  if (payloadDigest && record.type !== 'revisit' && record.header('WARC-Segment-Number') === undefined) {
    const message = /^application\/http\b/i.test(record.header('Content-Type') ?? '') && splitMessage(record.block);
    // The standard digests a body without its chunking, but many tools digest it as stored.
    const readings = message ? [message.body, payloadOf(message)] : [record.block];
    if (readings.every((payload) => contradicts(payloadDigest, payload))) faults.push('WARC-Payload-Digest');
  }
  return faults;
}

async function* recordsIn(window: FileWindow, file: string, start: number): AsyncIterable<WarcRecord> {
  if (start >= window.end) return;
  const splitter = new Splitter();
  let member: Member | undefined;
  try {
    if (isGzip(await window.from(start))) {
      for (let offset = start; offset < window.end; offset = member.end) {
        member = new Member(window, offset);
        yield* recordsInMember(member, splitter);
      }
    } else {
      for await (const piece of window.stream(start)) {
        for (const split of splitter.push(piece)) yield toRecord(split, start + split.start, split.end - split.start);
      }
    }
    splitter.end();
  } catch (error) {
    throw locate(error, file, member ? member.offset : start + splitter.position);
  }
}

// The latest record is held back: only at the member's end is its checksum tested and its length known.
async function* recordsInMember(member: Member, splitter: Splitter): AsyncIterable<WarcRecord> {
  let isAlone = splitter.isBetweenRecords;
  let held: Split | undefined;
  for await (const piece of member.content()) {
    for (const split of splitter.push(piece)) {
      if (held) {
        isAlone = false;
        yield toRecord(held, member.offset, 0);
      }
      held = split;
    }
  }
  if (held) yield toRecord(held, member.offset, isAlone && splitter.isBetweenRecords ? member.end - member.offset : 0);
}

export function toRecord(
  { fields, block }: Pick<Split, 'fields' | 'block'>,
  offset: number,
  length: number,
): WarcRecord {
  const header = (name: string): string | undefined => {
    const lowerName = name.toLowerCase();
    const value = headerValue(fields, lowerName)?.trim();
    // WARC 1.0's grammar put brackets around every URI, and wget follows it.
    return lowerName.endsWith('target-uri') ? value?.replace(/^<(.*)>$/, '$1') : value;
  };
  return { type: header('WARC-Type')?.toLowerCase() ?? '', offset, length, header, block };
}
