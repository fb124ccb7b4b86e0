// The WARC files that a path stands for: itself, or those in it if it is a WACZ.
import { stat } from 'node:fs/promises';
import { constants, gunzipSync } from 'node:zlib';
import { codeOf, messageOf, ShoalError } from '../base/errors.js';
import { isGzip } from './gunzip.js';
import { fileSource, type Source } from './source.js';
import { isZip, zipEntries } from './zip-entries.js';

// Enough for a gzip header and the first deflate block's tables, and too little to inflate to much.
const START_BYTES = 4096;
// Each is listed in memory. Tools start a new WARC file about every gigabyte.
const MAX_ENTRIES = 100_000;

/** macOS adds a `._` file beside each that it zips. */
const ARCHIVE_NAME = /(?:^|\/)(?!\._)[^/]*\.(?:warc|warc\.gz|wacz)$/i;

const refusal = (name: string, why: string): ShoalError => new ShoalError('NOT_WARC', 'input', `${name} ${why}`);

/** Refuses a path that holds no WARC at all. Damage further in is found by reading. */
export async function warcsAt(path: string): Promise<Source[]> {
  try {
    if (!(await stat(path)).isFile()) {
      throw refusal(path, 'is a folder or a pipe. Name WARC or WACZ files, as in DIR/*.warc.gz.');
    }
    const file = await fileSource(path);
    const start = await file.open()(0, START_BYTES);
    if (start.length === 0) throw refusal(path, 'is empty. Leave it out.');
    if (isZip(start)) return await warcsInZip(file);
    if (mayStartWarc(start)) return [file];
    throw refusal(path, 'is not a WARC file. Give a .warc, a .warc.gz or a .wacz; unpack a .zst or a .tar first.');
  } catch (error) {
    if (error instanceof ShoalError) throw error;
    const why = codeOf(error) === 'ENOENT' ? 'does not exist. Check the path.' : `cannot be read: ${messageOf(error)}`;
    throw refusal(path, why);
  }
}

async function warcsInZip(zip: Source): Promise<Source[]> {
  const warcs: Source[] = [];
  let count = 0;
  // A collection is a WACZ of WACZ files, and goes no deeper.
  const list = async (source: Source, isOutermost: boolean): Promise<void> => {
    for await (const entry of zipEntries(source, (name) => ARCHIVE_NAME.test(name))) {
      if (++count > MAX_ENTRIES) throw new Error(`it has over ${MAX_ENTRIES} archives`);
      if (!/\.wacz$/i.test(entry.name)) warcs.push(entry);
      else if (isOutermost) await list(entry, false);
      else throw new Error(`${entry.name} is nested too deep`);
    }
  };
  await list(zip, true).catch((error) => {
    const remedy = 'If it is cut short, copy it again. Otherwise unpack it, and import its WARC files.';
    throw refusal(zip.name, `cannot be read as a WACZ (${messageOf(error)}). ${remedy}`);
  });
  if (warcs.length === 0) throw refusal(zip.name, 'is a zip file with no .warc or .warc.gz in it. Leave it out.');
  return warcs;
}

function mayStartWarc(start: Buffer): boolean {
  try {
    const bytes = isGzip(start) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
    return 'WARC/'.startsWith(bytes.toString('utf8', 0, 64).trimStart().slice(0, 5));
  } catch {
    return true; // Reading will say where the damage is.
  }
}
