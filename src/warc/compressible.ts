// Deflating is by far the dearest step in storing a page, so it is done only where it saves room.
import type { RawHeaders } from '../ports/fetcher.js';
import { headerValue } from '../web/http/headers.js';

// Below this, deflating would save a few hundred bytes, and double the cost of the record.
const MIN_DEFLATED_BYTES = 1024;

// The first bytes of gzip, zip, PNG, JPEG, GIF, WOFF, PDF, bzip2, xz, 7z and zstd; WebP; and MP4 or AVIF.
const COMPRESSED_START =
  /^(?:1f8b|504b0304|89504e47|ffd8ff|47494638|774f46|25504446|425a68|fd377a58|377abcaf|28b52ffd|.{16}57454250|.{8}66747970)/;
const COMPRESSED_TYPE = /^(?:audio|video)\//i;

export function isWorthDeflating(headers: RawHeaders, body: Buffer): boolean {
  if (body.length < MIN_DEFLATED_BYTES) return false;
  if (/gzip|deflate|br|zstd/i.test(headerValue(headers, 'content-encoding') ?? '')) return false;
  if (COMPRESSED_TYPE.test(headerValue(headers, 'content-type') ?? '')) return false;
  return !COMPRESSED_START.test(body.toString('hex', 0, 12));
}
