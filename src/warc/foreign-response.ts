// The HTTP response in another tool's record. Tools undo a coding and keep its header, or drop the header and keep the
// coding. Where the two disagree, the body is believed.
import { codeOf, orUndefined } from '../base/errors.js';
import type { ResponseHead } from '../ports/fetcher.js';
import { codingsOf, type Format, formatOf, isStreamed, looksLikeText } from '../web/http/content-coding.js';
import { headerValue } from '../web/http/headers.js';
import { readChunks } from './chunks.js';
import { isGzip } from './gunzip.js';
import { headOf, saysChunked, splitMessage } from './http-message.js';
import type { WarcRecord } from './reader.js';

// Bytes that are not in a format fail long before this.
const TRIED_BYTES = 64 * 1024;
// Servers send a 100 and a few 103s at most.
const MAX_INTERIM = 16;
/** The prefix that replay tools give to a header which no longer applies. */
const FORMER = 'X-Archive-Orig-';
// XML and plain text are left out: servers give those types to .gz files too.
const NEVER_PACKED = /^\s*(?:text\/(?:html|css)|[^;]*(?:xhtml\+xml|json|javascript))\s*(?:;|$)/i;

export type Answer = Readonly<{ head: ResponseHead; body: Buffer }>;

/** The body has no chunking. A `resource` record has a body alone, and counts as a 200. */
export function answerIn(record: WarcRecord): Answer | undefined {
  const type = record.header('Content-Type');
  if (record.type === 'resource' && !/^application\/http\b/i.test(type ?? '')) {
    const headers = type ? ['Content-Type', type] : [];
    return { head: { httpVersion: '1.1', status: 200, statusText: 'OK', headers }, body: record.block };
  }
  let message = splitMessage(record.block);
  for (let i = 0; i < MAX_INTERIM && /^HTTP\/\S+ +10[023]\b/.test(message.startLine); i++) {
    if (message.body.length > 0) message = splitMessage(message.body);
  }
  const head = headOf(message);
  if (!head) return undefined;

  const { body } = message;
  const { payload, wholeChunks, isWhole, isBroken } = readChunks(body);
  // A text may start with a line of digits, so that alone proves nothing.
  const isChunked = saysChunked(message.headers)
    ? isWhole || (!isBroken && (wholeChunks > 0 || record.header('WARC-Truncated') !== undefined))
    : isWhole && (isNeverPacked(head) || Number(headerValue(head.headers, 'content-length')) !== body.length);
  // Replay tools know no status line of HTTP/3.
  const httpVersion = head.httpVersion.startsWith('3') ? '1.1' : head.httpVersion;
  return { head: { ...head, httpVersion }, body: isChunked ? payload : body };
}

/** The head with a `Content-Encoding` that is true of the body. */
export function withTrueCoding({ head, body }: Answer, url: string): ResponseHead {
  const [outermost] = codingsOf(head.headers);
  if (outermost === undefined) {
    const isUnnamed = isGzip(body) && isNeverPacked(head) && !/\.gz(?:$|\?)/i.test(url);
    return isUnnamed ? { ...head, headers: [...head.headers, 'Content-Encoding', 'gzip'] } : head;
  }
  if (body.length === 0 || !isUndone(outermost, body)) return head;
  const headers = head.headers.map((text, i) =>
    i % 2 === 0 && /^content-encoding$/i.test(text) ? FORMER + text : text,
  );
  return { ...head, headers };
}

const isNeverPacked = ({ headers }: ResponseHead): boolean =>
  NEVER_PACKED.test(headerValue(headers, 'content-type') ?? '');

function isUndone(coding: string, body: Buffer): boolean {
  // `formatOf` throws for a coding that may be there, but cannot be tried.
  const format = orUndefined(() => formatOf(coding, body) ?? 'none');
  if (format === undefined || format === 'none') return format === 'none';
  // Brotli and bare deflate have no mark to be known by.
  return isStreamed(coding) && !isGzip(body) && !decodes(format, body);
}

function decodes({ inflate, partialFlush }: Format, body: Buffer): boolean {
  const tried = body.subarray(0, TRIED_BYTES);
  // The start of a text can be the start of a stream by chance, so a text must be a whole one.
  const ending = looksLikeText(body) ? {} : { finishFlush: partialFlush };
  try {
    // Node's types do not know that `info` changes the result.
    const result = inflate(tried, { ...ending, info: true, maxOutputLength: 16 * TRIED_BYTES }) as unknown;
    const { buffer, engine } = result as { buffer: Buffer; engine: { bytesWritten: number } };
    return engine.bytesWritten === tried.length || buffer.length > tried.length;
  } catch (error) {
    return codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
  }
}
