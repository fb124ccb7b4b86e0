// Zstandard (RFC 8878), which Node has from 22.15.
import zlib from 'node:zlib';

type WithZstd = { zstdDecompressSync?(frame: Buffer, options: zlib.ZlibOptions & { params: object }): Buffer };
const { zstdDecompressSync } = zlib as WithZstd;

export const HAS_ZSTD = zstdDecompressSync !== undefined;
export const ZSTD_PARTIAL_FLUSH = 1;

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
/** ZSTD_d_windowLogMax. HTTP allows a window of 8 MiB (RFC 9659), where a frame could otherwise claim 128. */
const PARAMS = { 100: 23 };
/** Each frame costs a call, and an empty one has nine bytes. */
const MAX_FRAMES = 1024;

export const startsZstd = (bytes: Buffer): boolean =>
  bytes.length >= 4 && (bytes.readUInt32LE(0) === MAGIC || isSkippable(bytes));
const isSkippable = (frame: Buffer): boolean => frame.readUInt32LE(0) >>> 4 === SKIPPABLE_MAGIC;

/** Like zlib's calls. It goes frame by frame, since Node 22 stops after the first and does not notice a cut. */
export function unzstd(body: Buffer, options: zlib.ZlibOptions): Buffer {
  const parts: Buffer[] = [];
  let roomBytes = options.maxOutputLength ?? 2 ** 32;
  for (let rest = body; zstdDecompressSync && startsZstd(rest); ) {
    if (parts.length === MAX_FRAMES) throw new Error(`it has over ${MAX_FRAMES} frames`);
    const length = frameLength(rest);
    if (length > rest.length && options.finishFlush !== ZSTD_PARTIAL_FLUSH) {
      throw Object.assign(new Error('unexpected end of file'), { code: 'Z_BUF_ERROR' });
    }
    const part = zstdDecompressSync(rest.subarray(0, length), {
      ...options,
      maxOutputLength: roomBytes,
      params: PARAMS,
    });
    parts.push(part);
    roomBytes -= part.length;
    rest = rest.subarray(length);
  }
  return Buffer.concat(parts);
}

/** More than there is, where the frame is cut (§3.1). */
function frameLength(frame: Buffer): number {
  if (frame.length < 8) return 8;
  if (isSkippable(frame)) return 8 + frame.readUInt32LE(4);
  const flags = frame[4] as number;
  const isSingleSegment = (flags >> 5) & 1;
  const sizeBytes = [isSingleSegment, 2, 4, 8][flags >> 6] as number;
  const dictionaryBytes = [0, 1, 2, 4][flags & 3] as number;
  const checksumBytes = flags & 4;
  for (let at = 6 - isSingleSegment + dictionaryBytes + sizeBytes; at + 3 <= frame.length; ) {
    const header = frame.readUIntLE(at, 3);
    const isOneByteRepeated = ((header >> 1) & 3) === 1;
    at += 3 + (isOneByteRepeated ? 1 : header >> 3);
    if (header & 1) return at + checksumBytes;
  }
  return frame.length + 1;
}
