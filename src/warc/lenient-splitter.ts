// Cuts uncompressed WARC bytes into records as splitter.ts does, but for files that we did not write.
//
// Invariant: a Content-Length is believed only if the next record, or the end, comes where it says. Otherwise the record
// is taken to reach to the next one, and is kept if its digest does not contradict that.
import { headerValue } from '../web/http/headers.js';
import { splitFields } from './fields.js';
import { digestFaults, toRecord, type WarcRecord } from './reader.js';
import { MAX_BLOCK_BYTES, MAX_HEADER_BYTES } from './splitter.js';

const FIRST_LINE = /^WARC\/\d\.\d\d? ?\r?\n/;
const FIRST_LINE_BYTES = 'WARC/0.18 \r\n'.length;
const RECORD_END = '\r\n\r\n';

/** `fault` ends the sentence "The file is damaged: …", and `at` counts uncompressed bytes. */
export type Flaw = Readonly<{ at: number; fault: string }>;

/** What to make of the bytes in hand: how many are done with and what they were, or how many it takes to tell. */
type Step = Readonly<{ taken: number; record?: WarcRecord; fault?: string; isLost?: true } | { needed: number }>;

export const startsRecord = (bytes: Buffer, at = 0): boolean =>
  FIRST_LINE.test(bytes.toString('latin1', at, at + FIRST_LINE_BYTES));

export class LenientSplitter {
  /** Where the record being read starts. */
  position = 0;
  #pieces: Buffer[] = [];
  #heldBytes = 0;
  #neededBytes = 1;
  /** The bytes up to the next record belong to a flaw that has been told. */
  #isLost = false;

  *push(piece: Buffer): Iterable<WarcRecord | Flaw> {
    this.#pieces.push(piece);
    this.#heldBytes += piece.length;
    if (this.#heldBytes >= this.#neededBytes) yield* this.#split(false);
  }

  /** It may be given more afterwards, which then starts a new record. */
  *end(): Iterable<WarcRecord | Flaw> {
    yield* this.#split(true);
    this.#isLost = false;
  }

  *#split(isLast: boolean): Iterable<WarcRecord | Flaw> {
    let bytes = this.#pieces.length === 1 ? (this.#pieces[0] as Buffer) : Buffer.concat(this.#pieces);
    this.#neededBytes = 1;
    while (bytes.length > 0) {
      const step = this.#isLost ? passOver(bytes, isLast) : stepAt(bytes, isLast);
      if ('needed' in step) {
        this.#neededBytes = step.needed;
        break;
      }
      if (step.fault) yield { at: this.position, fault: step.fault };
      if (step.record) yield step.record;
      this.#isLost = step.isLost === true;
      this.position += step.taken;
      bytes = bytes.subarray(step.taken);
    }
    this.#pieces = bytes.length > 0 ? [bytes] : [];
    this.#heldBytes = bytes.length;
  }
}

function passOver(bytes: Buffer, isLast: boolean): Step {
  const next = nextRecordIn(bytes, 0);
  if (next !== undefined || isLast) return { taken: next ?? bytes.length };
  const taken = bytes.length - FIRST_LINE_BYTES;
  return taken > 0 ? { taken, isLost: true } : { needed: bytes.length + 1 };
}

function stepAt(bytes: Buffer, isLast: boolean): Step {
  const lost = (fault: string): Step => ({ taken: 1, fault, isLost: true });
  // Waiting until the bytes have doubled keeps the total work linear.
  const more = { needed: Math.min(2 * bytes.length, bytes.length + MAX_BLOCK_BYTES / 4) };
  const blank = afterLineEnds(bytes, 0);
  if (blank > 0) return { taken: blank };
  if (bytes.length < FIRST_LINE_BYTES && !isLast) return more;
  if (!startsRecord(bytes)) return lost('these bytes are no WARC record');

  const { fields, end: start } = splitFields(bytes.subarray(0, MAX_HEADER_BYTES), 'utf8');
  if (start === undefined) {
    return isLast || bytes.length >= MAX_HEADER_BYTES ? lost("a record's header does not end") : more;
  }
  const upTo = (end: number): WarcRecord => toRecord({ fields, block: bytes.subarray(start, end) }, 0, 0);
  const subject = (): string => {
    const url = upTo(start).header('WARC-Target-URI');
    return url ? `the record of ${url.slice(0, 200)}` : 'a record';
  };
  const length = Number(/^\d+$/.exec(headerValue(fields, 'content-length')?.trim() ?? '')?.[0] ?? 0);
  if (length > MAX_BLOCK_BYTES) return lost(`${subject()} claims ${length} bytes, and the limit is 1 GiB`);

  const end = start + length;
  const after = afterLineEnds(bytes, end);
  if (!isLast && bytes.length < after + FIRST_LINE_BYTES && after - end < MAX_HEADER_BYTES) {
    return { needed: after + FIRST_LINE_BYTES };
  }
  const claimed = upTo(end);
  const isFollowed = after === bytes.length || startsRecord(bytes, after);
  const isClosed = closesRecord(bytes, end);
  if (isFollowed && after === end + RECORD_END.length) return { taken: after, record: claimed };
  // Tools have written more and fewer line ends. Anything else after a whole record is a flaw of its own.
  if ((isFollowed || isClosed) && fitsDigest(claimed)) return { taken: after, record: claimed };

  const next = nextRecordIn(bytes, start) ?? (isLast ? bytes.length : undefined);
  if (next === undefined) return bytes.length < MAX_BLOCK_BYTES ? more : lost(`${subject()} does not end`);
  const trueEnd = next - RECORD_END.length;
  const mended = upTo(trueEnd);
  if (trueEnd >= start && closesRecord(bytes, trueEnd) && fitsDigest(mended)) {
    const fault = `${subject()} has ${trueEnd - start} bytes, and not the Content-Length that it states. It is kept`;
    return { taken: next, record: mended, fault };
  }
  if (isFollowed) return { taken: after, record: claimed };
  return { taken: next, fault: `${subject()} is cut short, or has a wrong Content-Length` };
}

const closesRecord = (bytes: Buffer, at: number): boolean =>
  bytes.toString('latin1', at, at + RECORD_END.length) === RECORD_END;

function fitsDigest(record: WarcRecord): boolean {
  const best = record.header('WARC-Block-Digest') ? 'WARC-Block-Digest' : 'WARC-Payload-Digest';
  return !digestFaults(record).includes(best);
}

function afterLineEnds(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] === 0x0d || bytes[at] === 0x0a) at++;
  return at;
}

function nextRecordIn(bytes: Buffer, start: number): number | undefined {
  for (let at = bytes.indexOf('WARC/', start); at >= 0; at = bytes.indexOf('WARC/', at + 1)) {
    if (startsRecord(bytes, at)) return at;
  }
  return undefined;
}
