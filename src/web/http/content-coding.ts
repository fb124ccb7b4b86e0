// Undoes `Content-Encoding` on a body that is all in memory. inflate-stream.ts does it for one that is arriving.
import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { orUndefined } from '../../base/errors.js';
import type { RawHeaders } from '../../ports/fetcher.js';
import { type Reason, worded } from '../../reasons/reason.js';
import { headerValue, headerValues } from './headers.js';
import { MAX_SYNC_OUTPUT_BYTES } from './quick-gunzip.js';
import { HAS_ZSTD, startsZstd, unzstd, ZSTD_PARTIAL_FLUSH } from './zstd.js';

export const ACCEPT_ENCODING = 'gzip, deflate, br';

/** A label of `Content-Encoding`, in lower case. */
export type Coding = string;

/** These are decoded while they arrive. Any other waits for the end of the body. */
export const isStreamed = (coding: Coding): boolean => coding === 'gzip' || coding === 'deflate' || coding === 'br';

const REAL = /^(?:gzip|deflate|br|zstd|(?:x-)?(?:compress|bzip2)|dcb|dcz|aes128gcm|exi|sdch|xz|lzma|lz4|snappy)$/;
/** What servers write there that is no coding. */
const NOISE = /^(?:|identity|none|binary|[78]bit|(?:aws-)?chunked|(?:utf|iso|windows).*)$/;
const TEXT_TYPE = /^\s*(?:text\/|[^;]*(?:xml|json|javascript)\s*(?:;|$))/i;
/** Enough for compressed data to show a byte that text never has. */
const SNIFFED_BYTES = 512;

/** The body is in a coding that cannot be undone here. */
export class Undecodable extends Error {
  constructor(readonly reason: Reason) {
    super(worded(reason));
  }
}

/** Each layer needs a decompressor, and real servers stack two at most. Deeper layers stay as they are. */
const MAX_LAYERS = 4;

/** The codings to undo, outermost first. A label that nobody knows counts only on text, where the bytes can confirm it. */
export function codingsOf(headers: RawHeaders): Coding[] {
  const codings: Coding[] = [];
  for (const value of headerValues(headers, 'content-encoding')) {
    for (const written of value.split(',')) {
      const label = written.trim().toLowerCase();
      if (label === 'x-gzip') codings.push('gzip');
      else if (REAL.test(label)) codings.push(label);
      else if (!NOISE.test(label) && TEXT_TYPE.test(headerValue(headers, 'content-type') ?? 'text/'))
        codings.push(label);
    }
  }
  return codings.reverse().slice(0, MAX_LAYERS);
}

export type Format = Readonly<{
  inflate(body: Buffer, options: zlib.ZlibOptions): Buffer;
  createStream?(options: zlib.ZlibOptions): Transform;
  /** The `finishFlush` that gives what a stream holds so far, without asking that it be complete. */
  partialFlush: number;
  /** The most output that one more byte of input can release. */
  burstBytes: number;
}>;

const DEFLATE_FAMILY = { partialFlush: zlib.constants.Z_SYNC_FLUSH, burstBytes: 2048 };
const GZIP: Format = { ...DEFLATE_FAMILY, inflate: zlib.gunzipSync, createStream: zlib.createGunzip };
const ZLIB: Format = { ...DEFLATE_FAMILY, inflate: zlib.inflateSync, createStream: zlib.createInflate };
const RAW: Format = { ...DEFLATE_FAMILY, inflate: zlib.inflateRawSync, createStream: zlib.createInflateRaw };
const BROTLI: Format = {
  inflate: zlib.brotliDecompressSync,
  createStream: zlib.createBrotliDecompress,
  partialFlush: zlib.constants.BROTLI_OPERATION_FLUSH,
  burstBytes: 32 * 1024 * 1024,
};
const ZSTD: Format = { inflate: unzstd, partialFlush: ZSTD_PARTIAL_FLUSH, burstBytes: 128 * 1024 };

/** How many bytes `formatOf` looks at, for a coding that is streamed. */
export const FORMAT_LEAD_BYTES = 2;
const GZIP_TRAILER_BYTES = 8;

/**
 * What a body that starts with `lead` really is, or `undefined` if it is not compressed despite its label.
 * Throws `Undecodable`.
 */
export function formatOf(coding: Coding, lead: Buffer): Format | undefined {
  if (lead.length === 0) return undefined;
  if (coding === 'br') return BROTLI;
  const [first = 0, second] = lead;
  if (first === 0x1f && (second === 0x8b || second === undefined)) return GZIP;
  if (coding === 'gzip' || (coding === 'zstd' && !startsZstd(lead))) return undefined;
  if (coding === 'zstd' && HAS_ZSTD) return ZSTD;
  if (coding !== 'deflate') {
    if (coding === 'zstd') throw new Undecodable(['no-zstd', process.versions.node]);
    if (!looksLikeText(lead)) throw new Undecodable(['unknown-coding', coding.slice(0, 40)]);
    return undefined;
  }
  // "deflate" should have the zlib header of RFC 1950 §2.2, but many servers leave it out.
  return (first & 0x8f) === 0x08 && (first * 256 + (second ?? 0)) % 31 === 0 ? ZLIB : RAW;
}

const isNeverInText = (byte: number): boolean => byte < 0x09 || (byte > 0x0d && byte < 0x20 && byte !== 0x1b);

export const looksLikeText = (body: Buffer): boolean => !body.subarray(0, SNIFFED_BYTES).some(isNeverInText);

/** One call a layer. Gives `undefined` for a body that is large, short or corrupt. */
export function decodeSmall(codings: readonly Coding[], body: Buffer, maxBytes: number): Buffer | undefined {
  const maxOutputLength = Math.min(maxBytes, MAX_SYNC_OUTPUT_BYTES);
  let bytes = body;
  try {
    for (const coding of codings) {
      const format = formatOf(coding, bytes);
      if (format === undefined) continue;
      // gzip ends with its decoded size. A buffer one byte larger is filled in one pass, and needs no copy.
      const expectedBytes = format === GZIP ? bytes.readUInt32LE(bytes.length - 4) + 1 : bytes.length * 6;
      const chunkSize = Math.max(Math.min(expectedBytes, maxOutputLength), zlib.constants.Z_MIN_CHUNK);
      bytes = format.inflate(bytes, { chunkSize, maxOutputLength });
    }
    return bytes;
  } catch {
    return undefined;
  }
}

/**
 * The first `maxBytes` of a stored body, content coding undone. A cut or corrupt body gives what decodes of it.
 * One in a coding that cannot be undone gives nothing, and `onUndecodable` is told why.
 */
export function decodeWhole(
  headers: RawHeaders,
  body: Buffer,
  maxBytes: number,
  onUndecodable?: (reason: Reason) => void,
): Buffer {
  let bytes = body;
  try {
    for (const coding of codingsOf(headers)) {
      const format = formatOf(coding, bytes);
      if (format !== undefined) bytes = inflateLongestPrefix(format, bytes, maxBytes);
    }
  } catch (error) {
    if (!(error instanceof Undecodable)) throw error;
    onUndecodable?.(error.reason);
    return Buffer.alloc(0);
  }
  return bytes.length > maxBytes ? bytes.subarray(0, maxBytes) : bytes;
}

// zlib's synchronous calls give nothing when they meet damage or their output limit. So this searches for the
// longest prefix that they accept, trying first the whole body and then the body without its checksum.
export function inflateLongestPrefix(format: Format, body: Buffer, maxBytes: number): Buffer {
  const maxOutputLength = Math.min(2 * maxBytes + format.burstBytes, 2 ** 32);
  const options = { finishFlush: format.partialFlush, maxOutputLength };
  const inflate = (length: number) => orUndefined(() => format.inflate(body.subarray(0, length), options));
  const whole = inflate(body.length) ?? (format === GZIP ? inflate(body.length - GZIP_TRAILER_BYTES) : undefined);
  if (whole !== undefined) return whole;

  let best: Buffer = Buffer.alloc(0);
  let accepted = 0;
  let refused = body.length;
  while (refused - accepted > 1 && best.length < maxBytes) {
    const middle = Math.floor((accepted + refused) / 2);
    const output = inflate(middle);
    if (output === undefined) refused = middle;
    else [accepted, best] = [middle, output];
  }
  return best;
}
