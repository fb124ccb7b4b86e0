// Reads one gzip member (RFC 1952) and finds where it ends. zlib's gunzip runs on into the next member without
// saying where that began, so the framing is read here and only the deflate stream goes to zlib.
import { pipeline, Readable } from 'node:stream';
import { crc32, createInflateRaw, type InflateRaw, inflateRawSync } from 'node:zlib';
import { orUndefined } from '../base/errors.js';
import { Malformed } from './damage.js';
import type { FileWindow } from './file-window.js';
import { TRAILER_BYTES } from './gzip.js';

const FIXED_HEADER_BYTES = 10;
const HAS_HEADER_CRC = 2;
const HAS_EXTRA = 4;
const HAS_NAME = 8;
const HAS_COMMENT = 16;
const RESERVED = 0xe0;
const DEFLATE = 8;
const MEMBER_START = Buffer.from([0x1f, 0x8b, DEFLATE]);

// A member can be a whole file. Up to this size it is inflated in one call, which is several times faster.
const MAX_AT_ONCE_BYTES = 4 * 1024 * 1024;

export function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** The offsets from `start` on at which a member may begin. */
export async function* memberStarts(window: FileWindow, start: number): AsyncIterable<number> {
  for (let at = start; at + MEMBER_START.length <= window.end; ) {
    const bytes = await window.from(at);
    const found = bytes.indexOf(MEMBER_START);
    if (found >= 0) yield at + found;
    at += found >= 0 ? found + 1 : Math.max(1, bytes.length - MEMBER_START.length + 1);
  }
}

export class Member {
  /** The offset after the member, once `content` has been read through. */
  end = Number.NaN;

  constructor(
    private readonly window: FileWindow,
    readonly offset: number,
  ) {}

  async *content(): AsyncIterable<Buffer> {
    const bytes = await this.window.from(this.offset);
    const headerBytes = headerLength(bytes);
    let trailerAt = this.offset + headerBytes;
    let checksum = 0;
    let size = 0;
    const whole = inflateAtOnce(bytes.subarray(headerBytes));
    const inflater = whole?.engine ?? createInflateRaw({ chunkSize: 64 * 1024 });
    // An error in either stream reaches the loop below through the inflater.
    const pieces: Iterable<Buffer> | AsyncIterable<Buffer> = whole
      ? [whole.buffer]
      : pipeline(Readable.from(this.window.stream(trailerAt), { highWaterMark: 1 }), inflater, () => {});
    for await (const piece of pieces) {
      checksum = crc32(piece, checksum);
      size = (size + piece.length) >>> 0;
      yield piece;
    }
    trailerAt += inflater.bytesWritten;
    const trailer = await this.window.from(trailerAt);
    if (trailer.length < TRAILER_BYTES) throw new Malformed('the file ends too soon');
    if (trailer.readUInt32LE(0) !== checksum || trailer.readUInt32LE(4) !== size) {
      throw new Malformed('the gzip checksum does not match');
    }
    this.end = trailerAt + TRAILER_BYTES;
  }
}

type Inflated = Readonly<{ buffer: Buffer; engine: InflateRaw }>;

/** `undefined` where it is too large, longer than the window, or damaged. Streaming will tell which. */
function inflateAtOnce(bytes: Buffer): Inflated | undefined {
  // Node's types do not know that `info` changes the result.
  return orUndefined(
    () => inflateRawSync(bytes, { info: true, maxOutputLength: MAX_AT_ONCE_BYTES }) as unknown as Inflated,
  );
}

function headerLength(bytes: Buffer): number {
  if (!isGzip(bytes)) throw new Malformed('no gzip member starts here');
  const flags = bytes[3] ?? 0;
  if (bytes[2] !== DEFLATE || flags & RESERVED) throw new Malformed('the gzip header is not valid');
  let length = FIXED_HEADER_BYTES;
  if (flags & HAS_EXTRA) length += 2 + (bytes[length] ?? 0) + 256 * (bytes[length + 1] ?? 0);
  for (const flag of [HAS_NAME, HAS_COMMENT]) {
    if (flags & flag) length = bytes.indexOf(0, length) + 1 || bytes.length;
  }
  if (flags & HAS_HEADER_CRC) length += 2;
  if (length >= bytes.length) throw new Malformed('the gzip header does not end');
  return length;
}
