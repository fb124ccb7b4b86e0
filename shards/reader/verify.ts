// Checks WARC files by themselves, and captures against the files. Damage is reported, not thrown.
import type { Capture, Fault, Verified } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf, messageOf } from '../../src/errors.js';
import type { Files } from '../../src/ports/files.js';
import { readStored } from '../../src/render/dom-record.js';
import { contradicts } from '../../src/warc/digest.js';
import { digestFaults, scanWarc } from '../../src/warc/reader.js';
import { diskOfFile, type Meta } from '../store/meta.js';

const SUFFIX = '.warc.gz';

// Progress is reported at either limit, so that a client never takes a long file for silence.
const REPORT_RECORDS = 1000;
const REPORT_BYTES = 32 * 1024 * 1024;

/** `meta` must have been read first: whatever a running shard writes after that lies past its mark. */
export async function* verifyFiles(files: Files, meta: Meta | undefined): AsyncIterable<Verified> {
  const { serial, length } = meta?.warc ?? { serial: 0, length: 0 };
  const isSettled = (name: string): boolean => diskOfFile(name) !== meta?.disk || serialOf(name) < serial;
  for (const name of await files.list()) {
    if (name.endsWith(SUFFIX) && isSettled(name)) yield* verifyFile(files, name);
  }
  if (!meta || length === 0) return;

  const file = `${meta.disk}-${String(serial).padStart(5, '0')}${SUFFIX}`;
  const size = await files.size(file);
  if (size !== undefined && size >= length) return yield* verifyFile(files, file, length);
  const found = size === undefined ? 'is missing' : `has ${size} bytes`;
  const problem = `The file ${found}, but ${length} bytes were committed. Restore it from a copy.`;
  yield { files: 1, records: 0, faults: [{ file, problem }] };
}

const serialOf = (name: string): number => Number.parseInt(name.slice(name.lastIndexOf('-') + 1), 10);

async function* verifyFile(files: Files, file: string, endOffset?: number): AsyncIterable<Verified> {
  let report: Verified = { files: 1, records: 0, faults: [] };
  let unreportedBytes = 0;
  let soundUpTo = 0;
  try {
    for await (const record of scanWarc(files, file, endOffset)) {
      const { offset, length, block } = record;
      for (const header of digestFaults(record)) {
        const problem = `The record's bytes do not match its ${header}.`;
        report.faults.push({ file, offset, url: record.header('WARC-Target-URI'), problem });
      }
      soundUpTo = offset + length;
      report.records += 1;
      unreportedBytes += block.length;
      if (report.records < REPORT_RECORDS && unreportedBytes < REPORT_BYTES) continue;
      yield report;
      report = { files: 0, records: 0, faults: [] };
      unreportedBytes = 0;
    }
  } catch (error) {
    report.faults.push({ file, offset: soundUpTo, problem: damageIn(error) });
  }
  yield report;
}

export async function captureFault(files: Files, capture: Capture): Promise<Fault | undefined> {
  const problem = await mismatchOf(files, capture).catch(damageIn);
  return problem === undefined ? undefined : { file: capture.file, offset: capture.offset, url: capture.url, problem };
}

async function mismatchOf(files: Files, capture: Capture): Promise<string | undefined> {
  const { url, body } = await readStored(files, capture);
  if (url !== capture.url) return `The record there is of another URL, ${url}.`;
  if (contradicts(capture.digest, body)) return 'The body there does not have the digest that the store has.';
  return undefined;
}

/** Any other error says nothing about the file, and ends the check. */
function damageIn(error: unknown): string {
  if (codeOf(error) !== 'WARC_DAMAGED') throw error;
  return messageOf(error);
}
