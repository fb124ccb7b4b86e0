import { open } from 'node:fs/promises';
import { constants, gunzipSync } from 'node:zlib';
import { codeOf, messageOf, ShoalError } from '../base/errors.js';
import { isGzip } from './gunzip.js';

// Enough for a gzip header and the first deflate block's tables, and too little to inflate to much.
const START_BYTES = 4096;

/** Refuses a path that is not a WARC file at all. Damage further in is found by reading. */
export async function checkWarcFile(path: string): Promise<void> {
  const refuse = (why: string): ShoalError => new ShoalError('NOT_WARC', 'input', `${path} ${why}`);
  let start: Buffer;
  try {
    const file = await open(path);
    try {
      if (!(await file.stat()).isFile()) throw refuse('is a folder or a pipe. Name WARC files, as in DIR/*.warc.gz.');
      const { buffer, bytesRead } = await file.read(Buffer.alloc(START_BYTES));
      start = buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  } catch (error) {
    if (error instanceof ShoalError) throw error;
    throw refuse(
      codeOf(error) === 'ENOENT' ? 'does not exist. Check the path.' : `cannot be read: ${messageOf(error)}`,
    );
  }
  if (start.length === 0) throw refuse('is empty. Leave it out.');
  try {
    if (isGzip(start)) start = gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return; // Reading will say where the damage is, and keep what lies before it.
  }
  if ('WARC/'.startsWith(start.toString('latin1', 0, 64).trimStart().slice(0, 5))) return;
  throw refuse('is not a WARC file. Give a .warc or a .warc.gz; unpack a .wacz, .zip or .zst first.');
}
