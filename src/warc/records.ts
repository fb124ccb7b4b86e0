// The four kinds of WARC 1.1 record that shoal writes, each as one gzip member.
import { gunzipSync } from 'node:zlib';
import type { ByteArena } from '../base/byte-arena.js';
import type { Response } from '../ports/fetcher.js';
import { isWorthDeflating } from './compressible.js';
import { digestOf } from './digest.js';
import { deflatedMember, storedMember } from './gzip.js';
import { formatHead, isHttp2 } from './http-message.js';

export type WarcEntry = Readonly<{
  url: string;
  atMs: number;
  requestHead: string;
  /** Of a POST. */
  requestBody?: Buffer;
  /** Of an exchange that is no page's capture, and no request for a robots.txt. */
  purpose?: 'script' | 'login';
  address?: string;
  response: Response;
}>;

/** The response record that has a body which a later record leaves out. */
export type Original = Readonly<{
  id: string;
  url: string;
  atMs: number;
  digest: string;
  file: string;
  offset: number;
}>;

/** WARC 1.1 §6.7: the body was received and found to be the same, or the server said so with a 304. */
export type Revisit = Readonly<{ profile: 'identical-payload-digest' | 'server-not-modified'; original: Original }>;

type ExchangeMembers = Readonly<{ response: Buffer; request: Buffer; digest: string; revisit?: Revisit }>;

/** A field beyond the standard, by which an export tells what a replay needs from what it must not have. */
export const PURPOSE_FIELD = 'Shoal-Purpose';

const RECORD_END = '\r\n\r\n';

// A record is laid out here and then copied into its member, which saves allocating a large Buffer a page.
// The block comes first, since the WARC header holds its digest; the header is then put in the room before it.
const HEADER_ROOM_BYTES = 16 * 1024;
const workspace = Buffer.allocUnsafe(256 * 1024);

export function warcinfoMember(id: string, file: string, atMs: number, info: Readonly<Record<string, string>>): Buffer {
  const lines = Object.entries({ format: 'WARC File Format 1.1', ...info }).map(
    ([name, value]) => `${name.replace(/[^\w.-]/g, '-')}: ${value.replace(/\p{Cc}+/gu, ' ')}\r\n`,
  );
  const fields =
    `WARC-Type: warcinfo\r\nWARC-Record-ID: <urn:uuid:${id}>\r\nWARC-Date: ${new Date(atMs).toISOString()}\r\n` +
    `WARC-Filename: ${printable(file)}\r\nContent-Type: application/warc-fields\r\n`;
  return storedMember(new Draft('', [Buffer.from(lines.join(''))]).finish(fields));
}

/** `revisitFor` is given the body's digest, and says whether another record stands for the body. */
export function exchangeMembers(
  entry: WarcEntry,
  responseId: string,
  requestId: string,
  arena: ByteArena,
  revisitFor?: (digest: string) => Revisit | undefined,
): ExchangeMembers {
  const { head, body, cut } = entry.response;
  const shared =
    `WARC-Date: ${new Date(entry.atMs).toISOString()}\r\nWARC-Target-URI: ${printable(entry.url)}\r\n` +
    (entry.address ? `WARC-IP-Address: ${printable(entry.address)}\r\n` : '') +
    (entry.purpose ? `${PURPOSE_FIELD}: ${entry.purpose}\r\n` : '') +
    (isHttp2(head) ? 'WARC-Protocol: h2\r\n' : '');

  const headText = formatHead(head, byteLength(body));
  const whole = new Draft(headText, body);
  const received = digestOf(whole.payload);
  const revisit = revisitFor?.(received);
  const digest = revisit?.original.digest ?? received;
  const draft = revisit ? new Draft(headText, []) : whole;
  const record = draft.finish(
    `WARC-Type: ${revisit ? 'revisit' : 'response'}\r\nWARC-Record-ID: <urn:uuid:${responseId}>\r\n${shared}` +
      (revisit ? revisitFields(revisit) : '') +
      (cut ? `WARC-Truncated: ${cut}\r\n` : '') +
      `WARC-Payload-Digest: ${digest}\r\nContent-Type: application/http;msgtype=response\r\n`,
  );
  const response = isWorthDeflating(head.headers, draft.payload)
    ? arena.keep([deflatedMember(record)])
    : storedMember(record, arena);
  // An imported response may have come without its request.
  if (entry.requestHead === '') return { response, request: Buffer.alloc(0), digest, revisit };

  const request = storedMember(
    new Draft(entry.requestHead, entry.requestBody ? [entry.requestBody] : []).finish(
      `WARC-Type: request\r\nWARC-Record-ID: <urn:uuid:${requestId}>\r\n${shared}` +
        `WARC-Concurrent-To: <urn:uuid:${responseId}>\r\nContent-Type: application/http;msgtype=request\r\n`,
    ),
    arena,
  );
  return { response, request, digest, revisit };
}

/** The last two fields are beyond the standard. They let a reader find the body without an index. */
function revisitFields({ profile, original }: Revisit): string {
  return (
    `WARC-Profile: http://netpreserve.org/warc/1.1/revisit/${profile}\r\n` +
    `WARC-Refers-To: <urn:uuid:${original.id}>\r\nWARC-Refers-To-Target-URI: ${printable(original.url)}\r\n` +
    `WARC-Refers-To-Date: ${new Date(original.atMs).toISOString()}\r\n` +
    `WARC-Refers-To-Filename: ${printable(original.file)}\r\nWARC-Refers-To-File-Offset: ${original.offset}\r\n`
  );
}

/** The same revisit with an empty block (WARC 1.1 §6.7), so that a replay tool takes its original's status and headers. */
export function emptiedRevisit(member: Buffer): Buffer {
  const record = gunzipSync(member);
  const lines = record.toString('latin1', 0, record.indexOf(RECORD_END)).split('\r\n').slice(1);
  const kept = lines.filter((line) => !/^(WARC-Block-Digest|Content-Length|Content-Type):/.test(line));
  return deflatedMember(new Draft('', []).finish(`${kept.join('\r\n')}\r\n`));
}

/** A record being laid out. It and its bytes last only until the next draft is made. */
class Draft {
  readonly payload: Buffer;
  readonly #bytes: Buffer;
  readonly #blockEnd: number;

  constructor(head: string, body: readonly Buffer[]) {
    const payloadStart = HEADER_ROOM_BYTES + head.length;
    this.#blockEnd = payloadStart + byteLength(body);
    const size = this.#blockEnd + RECORD_END.length;
    this.#bytes = size <= workspace.length ? workspace : Buffer.allocUnsafe(size);
    let at = HEADER_ROOM_BYTES + this.#bytes.write(head, HEADER_ROOM_BYTES, 'latin1');
    for (const chunk of body) at += chunk.copy(this.#bytes, at);
    this.#bytes.write(RECORD_END, at, 'latin1');
    this.payload = this.#bytes.subarray(payloadStart, at);
  }

  /** The whole record. `fields` are the ASCII lines of its header, but for the block's digest and length. */
  finish(fields: string): Buffer {
    const block = this.#bytes.subarray(HEADER_ROOM_BYTES, this.#blockEnd);
    const header = `WARC/1.1\r\n${fields}WARC-Block-Digest: ${digestOf(block)}\r\nContent-Length: ${block.length}\r\n\r\n`;
    const start = HEADER_ROOM_BYTES - header.length;
    const end = this.#blockEnd + RECORD_END.length;
    if (start < 0) return Buffer.concat([Buffer.from(header, 'latin1'), this.#bytes.subarray(HEADER_ROOM_BYTES, end)]);
    this.#bytes.write(header, start, 'latin1');
    return this.#bytes.subarray(start, end);
  }
}

/** Percent-encodes all that could end a header line or be taken for the brackets around a URI. */
function printable(text: string): string {
  return text.replace(/[^!-;=?-~]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

function byteLength(chunks: readonly Buffer[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}
