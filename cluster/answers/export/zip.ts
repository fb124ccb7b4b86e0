// Writes a ZIP file front to back, without compression (PKWARE's APPNOTE, §4.3).
// An entry's size is not known until its end, so every entry has the ZIP64 form, which has no 4 GiB limit.
import { crc32 } from 'node:zlib';

export type Pieces = AsyncIterable<Buffer | string> | Iterable<Buffer | string>;

const VERSION = 45;
// The checksum and sizes follow the data; names are UTF-8.
const FLAGS = 0x0808;
const STORED = 0;
const SEE_ZIP64 = 0xffffffff;
const MADE_ON_UNIX = 3 << 8;
const READABLE_FILE = 0o100644 * 0x10000;

export class ZipWriter {
  readonly #dosTime: Buffer;
  readonly #directory: Buffer[] = [];
  #offset = 0;

  constructor(at: Date) {
    this.#dosTime = u16(
      (at.getHours() << 11) | (at.getMinutes() << 5) | (at.getSeconds() >> 1),
      (Math.max(0, at.getFullYear() - 1980) << 9) | ((at.getMonth() + 1) << 5) | at.getDate(),
    );
  }

  async *entry(path: string, pieces: Pieces): AsyncIterable<Buffer> {
    const name = Buffer.from(path);
    const start = this.#offset;
    const describe = (crc: number, extraBytes: number): Buffer[] => [
      u16(VERSION, FLAGS, STORED),
      this.#dosTime,
      u32(crc, SEE_ZIP64, SEE_ZIP64),
      u16(name.length, extraBytes),
    ];
    yield this.#counted(u32(0x04034b50), ...describe(0, 20), name, u16(1, 16), u64(0, 0));
    let crc = 0;
    let size = 0;
    for await (const piece of pieces) {
      const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
      if (bytes.length === 0) continue;
      crc = crc32(bytes, crc);
      size += bytes.length;
      yield bytes;
    }
    this.#offset += size;
    yield this.#counted(u32(0x08074b50, crc), u64(size, size));
    const head = [u32(0x02014b50), u16(MADE_ON_UNIX | VERSION), ...describe(crc, 28), u16(0, 0, 0)];
    const tail = [u32(READABLE_FILE, SEE_ZIP64), name, u16(1, 24), u64(size, size, start)];
    this.#directory.push(Buffer.concat([...head, ...tail]));
  }

  /** The central directory, the ZIP64 end record and its locator, and the classic end record. */
  end(): Buffer {
    const directory = Buffer.concat(this.#directory);
    const count = this.#directory.length;
    return Buffer.concat([
      directory,
      ...[
        u32(0x06064b50),
        u64(44),
        u16(VERSION, VERSION),
        u32(0, 0),
        u64(count, count, directory.length, this.#offset),
      ],
      ...[u32(0x07064b50, 0), u64(this.#offset + directory.length), u32(1)],
      ...[u32(0x06054b50), u16(0, 0, count, count), u32(directory.length, Math.min(this.#offset, SEE_ZIP64)), u16(0)],
    ]);
  }

  #counted(...parts: Buffer[]): Buffer {
    const bytes = Buffer.concat(parts);
    this.#offset += bytes.length;
    return bytes;
  }
}

function littleEndian(width: number): (...values: number[]) => Buffer {
  return (...values) => {
    const bytes = Buffer.alloc(width * values.length);
    for (const [at, value] of values.entries()) bytes.writeUIntLE(value, at * width, Math.min(width, 6));
    return bytes;
  };
}

const u16 = littleEndian(2);
const u32 = littleEndian(4);
const u64 = littleEndian(8);
