// Reads a file that has a gzip member for each record, and goes on past damage at the next record that is whole.
import { codeOf, ignoring } from '../base/errors.js';
import type { Files } from '../ports/files.js';
import { faultOf } from './damage.js';
import { FileWindow } from './file-window.js';
import { memberStarts } from './gunzip.js';
import { digestFaults, readRecord, scanWarc, type WarcRecord } from './reader.js';
import type { Span } from './series.js';

/** Bytes that are no sound record. `url` is known where only a digest is wrong. */
export type Hole = Span & Readonly<{ fault: string; url?: string }>;

export const isHole = (found: WarcRecord | Hole): found is Hole => 'fault' in found;

export async function* recordsAndHoles(files: Files, { file, start, end }: Span): AsyncIterable<WarcRecord | Hole> {
  for (let at = start; at < end; ) {
    try {
      for await (const record of scanWarc(files, file, end, at)) {
        const [header] = digestFaults(record);
        at = record.offset + record.length;
        const url = record.header('WARC-Target-URI');
        yield header ? { file, start: record.offset, end: at, url, fault: `it does not match its ${header}` } : record;
      }
      return;
    } catch (error) {
      if (codeOf(error) !== 'WARC_DAMAGED') throw error;
      const next = await nextRecordAt(files, { file, start: at + 1, end });
      yield { file, start: at, end: next, fault: faultOf(error) };
      at = next;
    }
  }
}

async function nextRecordAt(files: Files, { file, start, end }: Span): Promise<number> {
  for await (const at of memberStarts(new FileWindow(files, file, end), start)) {
    if (await startsRecord(files, { file, start: at, end })) return at;
  }
  return end;
}

async function startsRecord(files: Files, { file, start, end }: Span): Promise<boolean> {
  const record = await readRecord(files, file, start, end).catch(ignoring('WARC_DAMAGED'));
  return record?.offset === start && record.length > 0;
}
