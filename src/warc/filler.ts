// Records that take the place of damaged bytes, so that every tool reads the file again and no offset in it changes.
import { storedMember } from './gzip.js';

// Within one stored block, a member is as much longer as its content is.
const MAX_MEMBER_BYTES = 60_000;
const FRAME_BYTES = storedMember(Buffer.alloc(0)).length;
const NOTE = 'note: damaged bytes were set aside from here\r\n';

/** Gzip members of `length` bytes in all. A record of ours is never too short for one. */
export function* fillerFor(length: number, atMs: number, newUuid: () => string): Iterable<Buffer> {
  for (let left = length, members = Math.ceil(length / MAX_MEMBER_BYTES); members > 0; members--) {
    const share = Math.ceil(left / members);
    yield storedMember(Buffer.from(recordOf(Math.max(0, share - FRAME_BYTES), atMs, newUuid())));
    left -= share;
  }
}

function recordOf(length: number, atMs: number, id: string): string {
  const head = (blockBytes: number): string =>
    `WARC/1.1\r\nWARC-Type: metadata\r\nWARC-Record-ID: <urn:uuid:${id}>\r\nWARC-Date: ${new Date(atMs).toISOString()}\r\n` +
    `Content-Type: text/plain\r\nContent-Length: ${String(blockBytes).padStart(5, '0')}\r\n\r\n`;
  const blockBytes = length - head(0).length - 4;
  if (blockBytes < 0) return '\n'.repeat(length);
  return `${head(blockBytes)}${NOTE.slice(0, blockBytes).padEnd(blockBytes)}\r\n\r\n`;
}
