// Unpacks a whole, well-formed gzip body with one zlib stream and one buffer, both used again for every body.
// Setting up a stream, and the garbage that it and its output leave, cost as much as inflating a page does.
//
// Node's synchronous calls are built on the stream's handle, which is not documented. On an untested Node, or where it
// is not as expected, this declines every body, and they take the documented way.
import zlib from 'node:zlib';
import { IS_TESTED_NODE } from '../../base/tested-node.js';

type Inflater = zlib.InflateRaw & {
  _handle?: {
    writeSync?(flush: number, from: Buffer, at: number, length: number, to: Buffer, toAt: number, room: number): void;
  };
  /** After a write: the room that is left, and the input that is. */
  _writeState?: Uint32Array;
};

/** Inflating blocks the event loop, for about 5 ms at this size. */
export const MAX_SYNC_OUTPUT_BYTES = 2 * 1024 * 1024;

// RFC 1952 §2.3.
const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
const MAGIC_AND_DEFLATE = 0x1f8b08;
const HAS_NAME = 0x08;

let output: Buffer | undefined;
let inflater: Inflater | undefined;

/** The result is good until the next call. Like a browser, this does not mind a wrong checksum. */
export function quickGunzip(body: Buffer, maxBytes: number): Buffer | undefined {
  if (!IS_TESTED_NODE) return undefined;
  if (body.length < HEADER_BYTES + TRAILER_BYTES || body.readUIntBE(0, 3) !== MAGIC_AND_DEFLATE) return undefined;
  const start = body[3] === 0 ? HEADER_BYTES : body[3] === HAS_NAME ? body.indexOf(0, HEADER_BYTES) + 1 : 0;
  const size = body.readUInt32LE(body.length - 4);
  if (start === 0 || size > Math.min(maxBytes, MAX_SYNC_OUTPUT_BYTES)) return undefined;

  inflater ??= zlib.createInflateRaw().on('error', () => {});
  const { _handle: handle, _writeState: state } = inflater;
  if (!handle?.writeSync || !state) return undefined;
  // zlib's quick loop runs only while it has room to spare.
  output ??= Buffer.allocUnsafeSlow(MAX_SYNC_OUTPUT_BYTES + 1024);
  const room = size + 1024;
  handle.writeSync(zlib.constants.Z_FINISH, body, start, body.length - start, output, 0, room);
  if (inflater.destroyed) {
    inflater = undefined;
    return undefined;
  }
  inflater.reset();
  return state[0] === room - size && state[1] === TRAILER_BYTES ? output.subarray(0, size) : undefined;
}
