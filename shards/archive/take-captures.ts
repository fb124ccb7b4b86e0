// Takes responses that were fetched elsewhere, and stores each as a visit would have, with no request.
//
// Invariant: a capture that is there already changes nothing, and a record's result is that of its latest capture.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import type {
  ImportBatch,
  ImportedCapture,
  ImportReply,
  ImportReply_Fate,
} from '../../proto/generated/shoal/v1/shard.js';
import { BodyReader } from '../../src/content/body/body-reader.js';
import { undecodable } from '../../src/net/fetch/failures.js';
import type { Cut, Failure, Response } from '../../src/ports/fetcher.js';
import type { Settings } from '../../src/settings/settings.js';
import { digestOf } from '../../src/warc/digest.js';
import { parseResponse } from '../../src/warc/http-message.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import type { Frontier } from '../frontier/frontier.js';
import type { RangeOwnership } from '../frontier/range-ownership.js';
import type { Conclusion } from '../model/conclusion.js';
import { hostKey, linksKey, recordKey } from '../model/keys.js';
import type { Result, UrlRecord } from '../model/record.js';
import { leadsOn } from '../offers/merge.js';
import { judge } from '../policy/judge.js';
import type { Rules } from '../policy/rules.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import { conclude } from '../visit/conclude.js';
import { withoutSecrets } from '../visit/credentials.js';

const CUTS: readonly Cut[] = ['length', 'time', 'disconnect'];
const NO_TIMINGS = { dnsMs: 0, connectMs: 0, tlsMs: 0, waitMs: 0, receiveMs: 0 };
// The year 9999 is the last that a WARC-Date can name.
const MAX_DATE_MS = Date.UTC(10_000, 0) - 1;

export type ImportParts = Readonly<{
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  ownership: RangeOwnership;
  rules(): Rules;
}>;

export async function takeCaptures(parts: ImportParts, { captures }: ImportBatch): Promise<ImportReply> {
  const fates: ImportReply_Fate[] = [];
  for (const capture of captures) fates.push(await take(parts, capture));
  // Also where all were known: what a repeated call finds may not be on disk yet.
  await parts.writeBuffer.committed();
  return { fates };
}

async function take(parts: ImportParts, imported: ImportedCapture): Promise<ImportReply_Fate> {
  const { frontier, ownership, writeBuffer } = parts;
  const rules = parts.rules();
  const { atMs } = imported;
  const address = rules.urls.parse(imported.url);
  const parsed = parseResponse(imported.response);
  if (!address || !parsed || atMs > MAX_DATE_MS) return 'UNREADABLE';
  // While a range moves, part of a record may be on another shard, and the capture could not be told from a new one.
  if (!ownership.mayFetch(address.range)) return 'NOT_OWNER';

  const { url } = address;
  const { status } = parsed.head;
  const digest = digestOf(parsed.body);
  const isKnown = (record: UrlRecord | undefined): boolean | undefined =>
    record?.captures?.some((known) => known.atMs === atMs && known.digest === digest && known.status === status);
  const rowKey = recordKey(address);
  if (await frontier.change([rowKey], (change) => isKnown(change.record(rowKey)))) return 'KNOWN';
  const { response, conclusion, linksDropped } = readAnswer(url, imported, parsed, rules.settings);

  return frontier.change([rowKey, hostKey(address)], (change) => {
    if (change.rules !== rules || !ownership.mayFetch(address.range)) return 'NOT_OWNER';
    const present = change.record(rowKey);
    if (isKnown(present)) return 'KNOWN';
    const stamp = frontier.nextStamp(address.range);
    const before: UrlRecord = present ?? {
      url,
      claims: [{ role: 'IMPORTED', seed: url, depth: 0 }],
      arrival: stamp[1],
    };
    const requestHead = imported.requestHead.toString('latin1');
    const location = writeBuffer.warc.append({ url, atMs, requestHead, address: imported.address, response });

    const isLatest = (before.captures ?? []).every((known) => known.atMs <= atMs);
    const captures = respelled(before, { atMs, status, ...location, url }, isLatest ? url : before.url);
    let record: UrlRecord = { ...before, captures };
    if (isLatest) {
      const result = importedResult(conclusion, stamp, atMs, location.file);
      // Where the crawl wants the page for reasons of its own, it goes on from the page's links.
      const unspread = (present && leadsOn(result, present.claims)) || undefined;
      record = { ...record, url, result, unspread, retry: undefined, askAgain: before.askAgain && 'done' };
      if (conclusion.links || before.result?.links) change.rows.set(linksKey(rowKey), conclusion.links);
      change.count({ unrecorded: linksDropped });
    }
    change.setRecord(rowKey, judge(record, change.contextFor(rules.addressOf(record.url))));
    return isLatest ? 'LATEST' : 'OLDER';
  });
}

export function importedResult(
  { observation }: Conclusion,
  stamp: Result['stamp'],
  atMs: number,
  file: string,
): Result {
  return { ...observation, timings: undefined, stamp, atMs, attempts: 1, file };
}

/** The record's captures and a new one, by time. Each names its URL where that is not spelled as `url`. */
export function respelled(record: UrlRecord, added: Capture, url: string): Capture[] {
  return [...(record.captures ?? []), added]
    .map(({ url: own = record.url, ...capture }) => (own === url ? capture : { ...capture, url: own }))
    .sort((a, b) => a.atMs - b.atMs);
}

type Read = Readonly<{ response: Response; conclusion: Conclusion; linksDropped: number }>;

export function readAnswer(
  url: string,
  { truncated, http2, address, atMs }: Pick<ImportedCapture, 'atMs'> & Partial<ImportedCapture>,
  { head, body }: NonNullable<ReturnType<typeof parseResponse>>,
  settings: Settings,
): Read {
  // The body is stored whole. --max-size only limits how far a compressed one is unpacked in search of links.
  let failure: Failure | undefined;
  const decoded = decodeWhole(head.headers, body, Math.max(settings.maxSizeBytes, body.length), (reason) => {
    failure = undecodable(reason);
  });
  const reader = new BodyReader(url, () => true);
  reader.head(head);
  reader.write(decoded);
  const reading = reader.end();
  const response: Response = {
    head: http2 ? { ...head, httpVersion: '2' } : head,
    body: [body],
    decodedBytes: decoded.length,
    cut: truncated === undefined ? undefined : (CUTS.find((cut) => cut === truncated) ?? 'unspecified'),
  };
  const exchange = { requestHead: '', address, timings: NO_TIMINGS, response, failure };
  const conclusion = conclude(url, exchange, reading, { maxSizeBytes: settings.maxSizeBytes, atMs });
  return { response: withoutSecrets(response, settings), conclusion, linksDropped: reading.linksDropped };
}
