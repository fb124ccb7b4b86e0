// An HTTP response as it stands in a WARC record.
//
// Invariant: the stored headers describe the stored body. A header that would mislead a reader about where the body
// ends keeps its place and its value under a longer name, and `parseResponse` gives it its own name back.
import type { ResponseHead } from '../ports/fetcher.js';
import { headerValues } from '../web/http/headers.js';
import { readChunks } from './chunks.js';
import { splitFields } from './fields.js';

const RENAMED = 'X-Shoal-Original-';
// A server's own header of that form is renamed too, so that renaming can always be undone.
const ALWAYS_RENAMED = new RegExp(`^(?:transfer-encoding$|${RENAMED})`, 'i');
const CONTENT_LENGTH = /^content-length$/i;
const LINE_BREAK = /[\r\n]/g;

export function isHttp2(head: ResponseHead): boolean {
  return head.httpVersion.startsWith('2');
}

/** The status line and headers, one character a byte. HTTP/2 has no text form, so it borrows that of HTTP/1.1. */
export function formatHead(head: ResponseHead, bodyBytes: number): string {
  let text = `HTTP/${isHttp2(head) ? '1.1' : head.httpVersion} ${head.status} ${oneLine(head.statusText)}\r\n`;
  for (let i = 0; i < head.headers.length; i += 2) {
    const name = head.headers[i] as string;
    const value = head.headers[i + 1] as string;
    if (name.startsWith(':')) continue; // HTTP/2's `:status` is in the status line.
    const misleads = ALWAYS_RENAMED.test(name) || (CONTENT_LENGTH.test(name) && value.trim() !== String(bodyBytes));
    text += `${misleads ? RENAMED : ''}${oneLine(name)}: ${oneLine(value)}\r\n`;
  }
  return `${text}\r\n`;
}

function oneLine(text: string): string {
  return text.replace(LINE_BREAK, ' ');
}

type Message = Readonly<{ startLine: string; headers: string[]; body: Buffer }>;

/** Splits a request or a response. `body` is as stored. */
export function splitMessage(block: Buffer): Message {
  const { firstLine, fields, end } = splitFields(block, 'latin1');
  return { startLine: firstLine, headers: fields, body: block.subarray(end ?? block.length) };
}

export const saysChunked = (headers: readonly string[]): boolean =>
  headerValues(headers, 'transfer-encoding').some((value) => /\bchunked\b/i.test(value));

/** The body without its chunking, if the tool that stored it kept that. Chunks that end early give what they have. */
export function payloadOf({ headers, body }: Message): Buffer {
  const chunks = saysChunked(headers) ? readChunks(body) : undefined;
  return chunks && !chunks.isBroken ? chunks.payload : body;
}

export function parseResponse(block: Buffer): { head: ResponseHead; body: Buffer } | undefined {
  const message = splitMessage(block);
  const head = headOf(message);
  return head && { head, body: payloadOf(message) };
}

export function headOf(message: Message): ResponseHead | undefined {
  const statusLine = /^HTTP\/(\d(?:\.\d)?) +(\d{1,3})(?: (.*))?$/is.exec(message.startLine);
  if (!statusLine) return undefined;
  const [, httpVersion = '', status, statusText = ''] = statusLine;
  const headers = message.headers.map((text, i) =>
    i % 2 === 0 && text.startsWith(RENAMED) ? text.slice(RENAMED.length) : text,
  );
  return { httpVersion, status: Number(status), statusText, headers };
}
