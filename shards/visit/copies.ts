// How a response goes into the WARC, and what its record then says of that. A body that is there already is not
// stored again: a revisit record points to the original.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import type { Original, WarcEntry } from '../../src/warc/records.js';
import type { WarcWriter } from '../../src/warc/writer.js';
import { withCapture } from '../model/captures.js';
import type { Result, UrlRecord } from '../model/record.js';

/** `original` has the body of the URL's last copy. With `log`, no record will point to the response. */
export type ArchiveOrder =
  | Readonly<{ kind: 'capture'; entry: WarcEntry; original?: Original; hasLasted?: boolean }>
  | Readonly<{ kind: 'not-modified'; entry: WarcEntry; original: Original }>
  | Readonly<{ kind: 'log'; entry: WarcEntry }>;

/** `body` is the id of the new WARC record or, where that is a revisit, the record that has the body. */
export type Copy = Readonly<{ capture: Capture; body: string | Original; entry?: WarcEntry }>;

export function archive(warc: WarcWriter, order: ArchiveOrder): Copy | undefined {
  const { entry } = order;
  switch (order.kind) {
    case 'capture': {
      const { location, id, original } = warc.appendOnce(entry, order.original);
      const capture = { atMs: entry.atMs, status: entry.response.head.status, ...location };
      return { capture: order.hasLasted ? { ...capture, hasLasted: true } : capture, body: original ?? id, entry };
    }
    case 'not-modified': {
      const capture = { atMs: entry.atMs, status: 200, ...warc.appendNotModified(entry, order.original) };
      return { capture, body: order.original, entry };
    }
    case 'log':
      warc.append(entry);
      return undefined;
  }
}

export const capturesWith = ({ captures }: UrlRecord, copy: Copy | undefined): UrlRecord['captures'] =>
  copy ? withCapture(captures, copy.capture) : captures;

export function whereIs(copy: Copy | undefined, url: string): Pick<Result, 'file' | 'warc' | 'duplicateOf'> {
  const bodyUrl = typeof copy?.body === 'object' ? copy.body.url : url;
  return {
    file: copy?.capture.file,
    warc: copy?.body,
    duplicateOf: bodyUrl === url || url.includes('#') ? undefined : bodyUrl,
  };
}
