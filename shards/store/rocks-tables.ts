// Checks the table files of RocksDB 6. Its binding opens a store whose tables are missing or cut, and turns checksums
// off for a scan, which then gives wrong rows, or too few, with no error.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../src/base/errors.js';

export type Table = Readonly<{ name: string; bytes: number }>;

// A table is a run of blocks and then a footer. A block ends with a byte that names its compression (none or Snappy),
// and then a masked CRC-32C of all before.
const FOOTER_BYTES = 53;
const SNAPPY = 1;
const CRC_BYTES = 4;
const CRC_MASK = 0xa282ead8;
const CRC_STEPS = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1;
  return crc;
});

/** Checks every table's size, and the content of the smallest, up to `checkedBytes` in all. */
export function checkTables(folder: string, liveTables: () => Table[], checkedBytes: number): void {
  let leftBytes = checkedBytes;
  for (const { name, bytes } of liveTables().sort((a, b) => a.bytes - b.bytes)) {
    const path = join(folder, name);
    leftBytes -= bytes;
    try {
      if (statSync(path).size !== bytes) throw new Error(`Corruption: ${name} should have ${bytes} bytes`);
      if (leftBytes >= 0 && !isSound(readFileSync(path))) throw new Error(`Corruption: ${name} fails its checksums`);
    } catch (error) {
      // A compaction may have replaced it since it was listed.
      if (codeOf(error) !== 'ENOENT' || liveTables().some((table) => table.name === name)) throw error;
    }
  }
}

/** The index of the blocks is itself compressed, so a block is taken to end where its checksum is found. */
function isSound(table: Buffer): boolean {
  const end = table.length - FOOTER_BYTES;
  for (let previous = 0, start = 0; start < end; ) {
    const next = blockEnd(table, start, start, end);
    if (next !== undefined) [previous, start] = [start, next];
    else {
      // Once in some billions of bytes, data looks like its own checksum. Then the block before goes on.
      const longer = blockEnd(table, previous, start, end);
      if (longer === undefined) return false;
      start = longer;
    }
  }
  return true;
}

/** The first end beyond `after` that the block at `start` can have. */
function blockEnd(table: Buffer, start: number, after: number, end: number): number | undefined {
  for (let at = start, crc = -1; at < end - CRC_BYTES; ) {
    const byte = table[at++] as number;
    crc = (CRC_STEPS[(crc ^ byte) & 0xff] as number) ^ (crc >>> 8);
    if (byte > SNAPPY) continue;
    const masked = (((~crc >>> 15) | (~crc << 17)) + CRC_MASK) | 0;
    if (masked === table.readInt32LE(at) && at + CRC_BYTES > after) return at + CRC_BYTES;
  }
  return undefined;
}
