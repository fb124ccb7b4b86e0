// Writes gzip members (RFC 1952). Each WARC record is a member of its own, so that it can be read from its offset.
import { crc32, gzipSync } from 'node:zlib';
import type { ByteArena } from '../base/byte-arena.js';

// Magic number, deflate, no flags, no time, unknown system.
const HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
export const TRAILER_BYTES = 8;
// A stored block (RFC 1951 §3.2.4) starts with a last-block flag, a 16-bit length, and that length's complement.
const BLOCK_HEADER_BYTES = 5;
const MAX_BLOCK_BYTES = 0xffff;

// Measured on manual pages: level 1 leaves 20.4% of the bytes at 100 MB a CPU second, level 6 leaves 17.5% at 52.
const DEFLATE_LEVEL = 1;

/** A member of level 0, framed by hand because setting up a zlib stream costs more than all the rest of a record. */
export function storedMember(content: Buffer, arena?: ByteArena): Buffer {
  const blocks = Math.max(1, Math.ceil(content.length / MAX_BLOCK_BYTES));
  const size = HEADER.length + blocks * BLOCK_HEADER_BYTES + content.length + TRAILER_BYTES;
  const member = arena?.allocate(size) ?? Buffer.allocUnsafe(size);
  member.set(HEADER);
  let at = HEADER.length;
  for (let block = 0; block < blocks; block++) {
    const start = block * MAX_BLOCK_BYTES;
    const length = Math.min(MAX_BLOCK_BYTES, content.length - start);
    at = member.writeUInt8(block === blocks - 1 ? 1 : 0, at);
    at = member.writeUInt16LE(length, at);
    at = member.writeUInt16LE(length ^ 0xffff, at);
    at += content.copy(member, at, start, start + length);
  }
  at = member.writeUInt32LE(crc32(content), at);
  member.writeUInt32LE(content.length >>> 0, at);
  return member;
}

export function deflatedMember(content: Buffer): Buffer {
  return gzipSync(content, { level: DEFLATE_LEVEL });
}
