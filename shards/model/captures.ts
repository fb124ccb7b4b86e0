// A record's captures, and the WARC record that a revisit of it refers to.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import { copiesOf } from '../../src/net/render/copies.js';
import type { Original } from '../../src/warc/records.js';
import { DAY_MS } from './change-rate.js';
import { diskOfFile } from './meta.js';
import { revised, type UrlRecord } from './record.js';

/** Of a run of captures of one version, the first and the last stay. The WARC has those between. */
export function withCapture(captures: readonly Capture[] | undefined, capture: Capture): readonly Capture[] {
  if (!captures) return [capture];
  const isSame = (other: Capture | undefined) => other?.digest === capture.digest && other.status === capture.status;
  return [...(isSame(captures.at(-1)) && isSame(captures.at(-2)) ? captures.slice(0, -1) : captures), capture];
}

/** `after` has a later response than `before`, whose DOM goes into the history if it showed something new. */
export function withReplacedDom(before: UrlRecord, after: UrlRecord): UrlRecord {
  const { captures: history = [], result } = before;
  const { ofMs, dom } = result?.rendered ?? {};
  const latest = after.captures?.at(-1);
  if (!dom || !latest || latest === history.at(-1)) return after;
  const copy = copiesOf({ history: [...history] }).findLast(({ response }) => response.atMs === ofMs);
  if (!copy || copy.dom?.digest === dom.digest) return after;
  // Histories are merged by time, and a request can have begun while the tab was still open.
  const kept = { ...dom, atMs: Math.min(dom.atMs, latest.atMs - 1) };
  const at = history.indexOf(copy.response) + 1;
  return revised(after, { captures: [...history.slice(0, at), kept, ...history.slice(at), latest] });
}

// As long as a recrawl would have kept the copy through a challenge, and through an empty answer.
const MAX_PUT_OFF_MS = 30 * DAY_MS;
const MAX_EMPTY_MS = DAY_MS;

/**
 * A 202 says "not yet", as a firewall's challenge does, and an empty 200 says nothing. A recrawl keeps them from
 * replacing a copy, but an import or a store of format 1 can end in some. Such a record is read as it stood before
 * them, for all that it still knows of that.
 */
export function beforePutOff(record: UrlRecord): UrlRecord {
  const { result, captures = [] } = record;
  const isPutOff = result?.status === 202;
  if (!isPutOff && !(result?.outcome === 'FETCHED' && result.bytes === 0)) return record;
  const isAlike = ({ status, digest }: Capture) => (isPutOff ? status === 202 : digest === captures.at(-1)?.digest);
  const at = captures.findLastIndex((capture) => !isAlike(capture) && !capture.isDom);
  const good = captures[at];
  const first = captures.slice(at + 1).find(({ isDom }) => !isDom);
  if (good?.status !== 200 || !first || first.hasLasted) return record;
  if (result.atMs - first.atMs >= (isPutOff ? MAX_PUT_OFF_MS : MAX_EMPTY_MS)) return record;
  const { stamp, attempts, type = 'text/html', charset } = result;
  const reason = ['recheck-failed', ['glitch', isPutOff ? 'a notice' : 'empty'], first.atMs] as const;
  return revised(record, {
    captures: captures.slice(0, at + 1),
    result: { outcome: 'FETCHED', reason, status: 200, atMs: good.atMs, stamp, attempts, type, charset },
  });
}

export const captureOfResult = ({ captures, result }: UrlRecord): Capture | undefined =>
  captures?.findLast(({ atMs, file }) => atMs === result?.atMs && file === result.file);

/**
 * The record with the whole body of the present copy. A revisit is read with its original beside it, so there is none
 * for a page that has moved to another disk: that page is downloaded once more.
 */
export function originalOf(record: UrlRecord, disk: string): Original | undefined {
  const { result } = record;
  if (!result?.warc || result.status !== 200 || result.truncated || result.cutAtBytes !== undefined) return undefined;
  if (result.outcome !== 'FETCHED' || result.file === undefined || diskOfFile(result.file) !== disk) return undefined;
  if (typeof result.warc !== 'string') return result.warc;
  const capture = captureOfResult(record);
  if (!capture) return undefined;
  const { url = record.url, atMs, digest, file, offset } = capture;
  return { id: result.warc, url, atMs, digest, file, offset };
}
