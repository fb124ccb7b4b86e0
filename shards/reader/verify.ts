// Checks a store and WARC files by themselves, and captures against the files. Damage is reported, not thrown.
import type { Capture, Fault, Verified } from '../../proto/generated/shoal/v1/reader.js';
import { codeOf, messageOf } from '../../src/base/errors.js';
import { readStored } from '../../src/net/render/dom-record.js';
import type { Files } from '../../src/ports/files.js';
import type { Store } from '../../src/ports/store.js';
import { contradicts } from '../../src/warc/digest.js';
import { isHole, recordsAndHoles } from '../../src/warc/salvage.js';
import { fileName, type Span, shortfallOf } from '../../src/warc/series.js';
import { checkRows } from '../frontier/check-rows.js';
import type { Meta } from '../model/meta.js';
import { committedSpans } from './committed-spans.js';

// Progress is reported at either limit, so that a client never takes a long file for silence.
const REPORT_RECORDS = 1000;
const REPORT_BYTES = 32 * 1024 * 1024;

export async function* verifyStore(store: Store, meta: Meta): AsyncIterable<Verified> {
  for await (const faults of checkRows(store, meta)) {
    const problems = faults.map((fault) => `The store of ${meta.disk} is damaged: ${fault}.`);
    yield { files: 0, records: 0, faults: problems.map((problem) => ({ file: 'store', problem })) };
  }
}

export async function* verifyFiles(files: Files, meta: Meta | undefined): AsyncIterable<Verified> {
  const spans = await committedSpans(files, meta);
  for (const span of spans) if (span.end > 0) yield* verifyFile(files, span);
  const shortfall = meta ? await shortfallOf(files, meta.disk, meta.warc) : 0;
  if (!meta?.warc || shortfall === 0) return;
  const file = fileName(meta.disk, meta.warc.serial);
  const found = spans.some((span) => span.file === file) ? `has ${meta.warc.length - shortfall} bytes` : 'is missing';
  const problem = `The file ${found}, but ${meta.warc.length} bytes were committed.`;
  yield { files: 0, records: 0, faults: [{ file, problem }] };
}

async function* verifyFile(files: Files, span: Span): AsyncIterable<Verified> {
  let report: Verified = { files: 1, records: 0, faults: [] };
  let unreportedBytes = 0;
  for await (const found of recordsAndHoles(files, span)) {
    if (isHole(found)) {
      const problem = `${found.end - found.start} bytes are damaged: ${found.fault}.`;
      report.faults.push({ file: span.file, offset: found.start, url: found.url, problem });
    } else {
      report.records += 1;
      unreportedBytes += found.block.length;
    }
    if (report.records + report.faults.length < REPORT_RECORDS && unreportedBytes < REPORT_BYTES) continue;
    yield report;
    report = { files: 0, records: 0, faults: [] };
    unreportedBytes = 0;
  }
  yield report;
}

export async function verifyCaptures(files: Files, captures: readonly Capture[]): Promise<Verified> {
  const faults: Fault[] = [];
  for (const capture of captures) {
    const fault = await captureFault(files, capture);
    if (fault) faults.push(fault);
  }
  return { files: 0, records: captures.length, faults };
}

export async function captureFault(files: Files, capture: Capture): Promise<Fault | undefined> {
  const fault = (problem: string): Fault => ({ file: capture.file, offset: capture.offset, url: capture.url, problem });
  try {
    const { url, body } = await readStored(files, capture);
    if (url !== capture.url) return fault(`The record there is of another URL, ${url}.`);
    if (contradicts(capture.digest, body)) return fault('The body there does not have the digest that the store has.');
    return undefined;
  } catch (error) {
    // Any other error says nothing about the file, and ends the check.
    if (codeOf(error) !== 'WARC_DAMAGED') throw error;
    return fault(messageOf(error));
  }
}
