// A zip file as a stream (PKWARE's APPNOTE, with Zip64). Invariant: memory grows neither with the files' sizes nor
// with their number. The list of files, which a zip ends with, waits on disk.
import { constants, crc32, deflateRawSync } from 'node:zlib';
import { Scratch } from './scratch-db.js';

export type ZipFile = Readonly<{ path: string; contents: AsyncIterable<Buffer> | Iterable<Buffer> }>;

type Listed = { path: string; at: number; crc: number; packed: number; size: number };
type Field = readonly [bytes: 2 | 4 | 8, value: number];

// The most that is packed in one call, and about the least that is handed on.
const PIECE_BYTES = 64 * 1024;
const VERSION = 45;
const MADE_ON_UNIX = 3 << 8;
// The sizes follow the data, and names are UTF-8.
const FLAGS = (1 << 3) | (1 << 11);
const DEFLATED = 8;
const PLAIN_FILE = 0o100644 * 2 ** 16;
const LAST_BLOCK = Buffer.from([3, 0]);
// In a field of that width, these say "see the Zip64 record".
const FULL_16 = 0xffff;
const FULL_32 = 0xffffffff;

export async function* zipOf(files: AsyncIterable<ZipFile>): AsyncIterable<Buffer> {
  let held: Buffer[] = [];
  let bytes = 0;
  for await (const part of partsOf(files, dosTimeOf(new Date()))) {
    held.push(part);
    bytes += part.length;
    if (bytes < PIECE_BYTES) continue;
    yield Buffer.concat(held);
    [held, bytes] = [[], 0];
  }
  yield Buffer.concat(held);
}

async function* partsOf(files: AsyncIterable<ZipFile>, time: number): AsyncIterable<Buffer> {
  const list = new Scratch('CREATE TABLE files (path TEXT, at REAL, crc REAL, packed REAL, size REAL)', 2);
  let offset = 0;
  const counted = (part: Buffer): Buffer => {
    offset += part.length;
    return part;
  };
  try {
    let count = 0;
    for await (const { path, contents } of files) {
      const file = { path, at: offset, crc: 0, packed: LAST_BLOCK.length, size: 0 };
      yield counted(opening(path, time));
      for await (const piece of piecesOf(contents)) {
        // Flushed blocks join into one stream, so no packer has to stay open.
        const packed = deflateRawSync(piece, { finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 2048 });
        file.crc = crc32(piece, file.crc);
        file.size += piece.length;
        file.packed += packed.length;
        yield counted(packed);
      }
      yield counted(closing(file));
      list.add('files', path, file.at, file.crc, file.packed, file.size);
      count++;
    }
    const listAt = offset;
    for await (const file of list.each<Listed>('SELECT * FROM files ORDER BY rowid'))
      yield counted(listing(file, time));
    yield ending(count, listAt, offset);
  } finally {
    list.close();
  }
}

async function* piecesOf(contents: ZipFile['contents']): AsyncIterable<Buffer> {
  for await (const part of contents)
    for (let at = 0; at < part.length; at += PIECE_BYTES) yield part.subarray(at, at + PIECE_BYTES);
}

// biome-ignore format: a record
function opening(path: string, time: number): Buffer {
  const name = Buffer.from(path);
  const head = record([4, 0x04034b50], [2, VERSION], [2, FLAGS], [2, DEFLATED], [4, time], [4, 0], [4, 0], [4, 0],
    [2, name.length], [2, 0]);
  return Buffer.concat([head, name]);
}

function closing({ crc, packed, size }: Listed): Buffer {
  const width = Math.max(packed, size) < FULL_32 ? 4 : 8;
  return Buffer.concat([LAST_BLOCK, record([4, 0x08074b50], [4, crc], [width, packed], [width, size])]);
}

// biome-ignore format: a record
function listing({ path, at, crc, packed, size }: Listed, time: number): Buffer {
  const name = Buffer.from(path);
  const isLarge = Math.max(at, packed, size) >= FULL_32;
  const short = (value: number): Field => [4, isLarge ? FULL_32 : value];
  const extra = isLarge ? record([2, 1], [2, 24], [8, size], [8, packed], [8, at]) : record();
  const head = record([4, 0x02014b50], [2, MADE_ON_UNIX | VERSION], [2, VERSION], [2, FLAGS], [2, DEFLATED], [4, time],
    [4, crc], short(packed), short(size), [2, name.length], [2, extra.length], [2, 0], [2, 0], [2, 0], [4, PLAIN_FILE],
    short(at));
  return Buffer.concat([head, name, extra]);
}

// biome-ignore format: three records
function ending(count: number, listAt: number, endAt: number): Buffer {
  const listBytes = endAt - listAt;
  const isLarge = count >= FULL_16 || endAt >= FULL_32;
  const [files, bytes, at] = isLarge ? [FULL_16, FULL_32, FULL_32] : [count, listBytes, listAt];
  const end = record([4, 0x06054b50], [2, 0], [2, 0], [2, files], [2, files], [4, bytes], [4, at], [2, 0]);
  if (!isLarge) return end;
  const end64 = record([4, 0x06064b50], [8, 44], [2, VERSION], [2, VERSION], [4, 0], [4, 0], [8, count], [8, count],
    [8, listBytes], [8, listAt]);
  return Buffer.concat([end64, record([4, 0x07064b50], [4, 0], [8, endAt], [4, 1]), end]);
}

function record(...fields: Field[]): Buffer {
  const bytes = Buffer.allocUnsafe(fields.reduce((sum, [width]) => sum + width, 0));
  let at = 0;
  for (const [width, value] of fields)
    at = width === 8 ? bytes.writeBigUInt64LE(BigInt(value), at) : bytes.writeUIntLE(value, at, width);
  return bytes;
}

function dosTimeOf(now: Date): number {
  const day = (Math.max(0, now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  return day * 2 ** 16 + ((now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1));
}
