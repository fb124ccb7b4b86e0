// The answers to GET requests in any tool's WARC files, each joined with its request, and a revisit with its body.
import type { ImportedCapture } from '../../proto/generated/shoal/v1/shard.js';
import type { ResponseHead } from '../ports/fetcher.js';
import { headerValue } from '../web/http/headers.js';
import { type Answer, answerIn, withTrueCoding } from './foreign-response.js';
import { formatHead, isHttp2 } from './http-message.js';
import { recordsAndFlaws } from './lenient-reader.js';
import { digestFaults, type WarcRecord } from './reader.js';
import type { Source } from './source.js';

// Revisits wait in memory, at about 2 kB each, for a second reading of the files. At this many, that starts early.
const MAX_WAITING_REVISITS = 50_000;

export type Skip = 'not-http' | 'not-get' | 'partial' | 'wrong-digest' | 'no-date' | 'no-original';

interface Listener {
  skipped(why: Skip): void;
  damaged(file: string, fault: string): void;
}

type Paired = Readonly<{ answer: WarcRecord; request?: WarcRecord }>;
type Revisit = Readonly<{ capture: ImportedCapture; head?: ResponseHead }>;

export async function* capturesIn(sources: readonly Source[], listener: Listener): AsyncIterable<ImportedCapture> {
  const waiting = new Map<string, Revisit[]>();
  let count = 0;
  for (const source of sources) {
    for await (const paired of withRequests(recordsOf(source, listener))) {
      const { answer } = paired;
      const capture = captureOf(paired);
      if (typeof capture === 'string') listener.skipped(capture);
      else if (answer.type !== 'revisit') yield capture;
      else {
        // Copied, so that a revisit does not hold on to the megabyte of the file that it was read from.
        const kept = { ...capture, requestHead: Buffer.from(capture.requestHead) };
        const name = originalOf(answer);
        const revisits = waiting.get(name) ?? [];
        revisits.push({ capture: kept, head: answerIn(answer)?.head });
        waiting.set(name, revisits);
        if (++count % MAX_WAITING_REVISITS === 0) yield* withBodies(sources, waiting, listener);
      }
    }
  }
  yield* withBodies(sources, waiting, listener);
}

async function* recordsOf(source: Source, listener?: Listener): AsyncIterable<WarcRecord> {
  for await (const found of recordsAndFlaws(source)) {
    if ('fault' in found) listener?.damaged(source.name, `at offset ${found.at}: ${found.fault}`);
    else yield found;
  }
}

/** Tools write a request just before its response or just after, and either may name the other. */
async function* withRequests(records: AsyncIterable<WarcRecord>): AsyncIterable<Paired> {
  const isAnswer = ({ type }: WarcRecord): boolean => ['response', 'revisit', 'resource'].includes(type);
  let held: WarcRecord | undefined;
  for await (const record of records) {
    if (!isAnswer(record) && record.type !== 'request') continue;
    if (held && isAnswer(held) !== isAnswer(record) && belongTogether(held, record)) {
      yield isAnswer(held) ? { answer: held, request: record } : { answer: record, request: held };
      held = undefined;
      continue;
    }
    if (held && isAnswer(held)) yield { answer: held };
    held = record;
  }
  if (held && isAnswer(held)) yield { answer: held };
}

function belongTogether(a: WarcRecord, b: WarcRecord): boolean {
  const [fromA, fromB] = [a.header('WARC-Concurrent-To'), b.header('WARC-Concurrent-To')];
  if (fromA === undefined && fromB === undefined) return a.header('WARC-Target-URI') === b.header('WARC-Target-URI');
  return fromA === b.header('WARC-Record-ID') || fromB === a.header('WARC-Record-ID');
}

function captureOf({ answer, request }: Paired): ImportedCapture | Skip {
  const url = answer.header('WARC-Target-URI') ?? '';
  if (!/^https?:/i.test(url)) return 'not-http';
  if (request && /^(?!GET )[A-Z]+ /.test(request.block.toString('latin1', 0, 16))) return 'not-get';
  const atMs = Date.parse(answer.header('WARC-Date') ?? '');
  if (!(atMs >= 0)) return 'no-date';
  // A revisit gets its response later, from its original.
  let response: Answer | undefined;
  if (answer.type !== 'revisit') {
    response = answerIn(answer);
    if (!response) return 'not-http';
    if (answer.header('WARC-Segment-Number') || isPartial(response.head)) return 'partial';
    if (isCorrupt(answer)) return 'wrong-digest';
  }
  return {
    url,
    atMs,
    response: response ? bytesOf(response, url) : Buffer.alloc(0),
    requestHead: request?.block ?? Buffer.alloc(0),
    address: answer.header('WARC-IP-Address'),
    truncated: answer.header('WARC-Truncated'),
    http2: answer.header('WARC-Protocol') === 'h2' || (response !== undefined && isHttp2(response.head)),
  };
}

function bytesOf(answer: Answer, url: string): Buffer {
  const head = formatHead(withTrueCoding(answer, url), answer.body.length);
  return Buffer.concat([Buffer.from(head, 'latin1'), answer.body]);
}

/** Only the block's digest is believed: tools disagree on what a payload is. */
const isCorrupt = (record: WarcRecord): boolean => digestFaults(record).includes('WARC-Block-Digest');

/** Such an answer is not the page, and would hide a capture that is. */
function isPartial({ status, headers }: ResponseHead): boolean {
  if (status !== 206) return status < 200 || status === 304;
  const [, last, size] = /^bytes 0-(\d+)\/(\d+)/.exec(headerValue(headers, 'content-range') ?? '') ?? [];
  return Number(last) + 1 !== Number(size);
}

const datedUri = (uri: string | undefined, date = ''): string => `${uri} ${Date.parse(date)}`;

/** One of the `namesOf` the record that has the revisit's body. */
function originalOf({ header }: WarcRecord): string {
  const digest = /not-modified/.test(header('WARC-Profile') ?? '') ? undefined : header('WARC-Payload-Digest');
  const uri = header('WARC-Refers-To-Target-URI') ?? header('WARC-Target-URI');
  return digest ?? header('WARC-Refers-To') ?? datedUri(uri, header('WARC-Refers-To-Date'));
}

function namesOf({ header }: WarcRecord): (string | undefined)[] {
  const dated = datedUri(header('WARC-Target-URI'), header('WARC-Date'));
  return [header('WARC-Payload-Digest'), header('WARC-Record-ID'), dated];
}

/** Empties `waiting`. An original may be in any of the files, before its revisit or after. */
async function* withBodies(sources: readonly Source[], waiting: Map<string, Revisit[]>, listener: Listener) {
  for (const source of sources) {
    if (waiting.size === 0) return;
    for await (const record of recordsOf(source)) {
      const names = namesOf(record).filter((name): name is string => name !== undefined && waiting.has(name));
      const original = names.length > 0 && ['response', 'resource'].includes(record.type) && answerIn(record);
      if (!original || isCorrupt(record)) continue;
      for (const { capture, head } of names.flatMap((name) => waiting.get(name) ?? [])) {
        const response = bytesOf(head && head.status !== 304 ? { ...original, head } : original, capture.url);
        // A revisit calls itself truncated because it leaves the body out.
        yield { ...capture, response, truncated: record.header('WARC-Truncated') };
      }
      for (const name of names) waiting.delete(name);
    }
  }
  for (const _ of [...waiting.values()].flat()) listener.skipped('no-original');
  waiting.clear();
}
