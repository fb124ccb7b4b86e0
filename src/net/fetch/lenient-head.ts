// Reads a response head as browsers do: lines may end in a bare LF, and a line that is no header is skipped.
import type { ResponseHead } from '../../ports/fetcher.js';
import { headerValue } from '../../web/http/headers.js';
import { HEAD_TOO_LARGE, MAX_HEAD_BYTES, trimBlanks } from './connection.js';

/** Its message completes the sentence "The response is not valid HTTP: …". */
export class InvalidHttp extends Error {}

const LF = 0x0a;
const NO_STATUS_LINE = 'it does not start with a status line';
/** A few stray bytes may come first, such as a byte order mark. */
const STATUS_LINE = /^.{0,4}?HTTP(?:\/(\d)(?:\.(\d))?)?[ \t]+([1-9]\d\d)(?!\d)(.*)$/is;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;

export class HeadParser {
  #headBytes = 0;
  #line = '';
  #head: (ResponseHead & { headers: string[] }) | undefined;

  /** Gives the final head once it is whole, with the bytes that follow it. Throws `InvalidHttp`. */
  push(chunk: Buffer): { head: ResponseHead; rest: Buffer } | undefined {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LF, start) + 1 || chunk.length;
      this.#headBytes += end - start;
      if (this.#headBytes > MAX_HEAD_BYTES) throw new InvalidHttp(this.#head ? HEAD_TOO_LARGE : NO_STATUS_LINE);
      this.#line += chunk.toString('latin1', start, end);
      start = end;
      if (chunk[end - 1] !== LF) break;
      const head = this.#takeLine();
      if (head !== undefined) return { head, rest: chunk.subarray(end) };
    }
    return undefined;
  }

  /**
   * The connection has closed before the head's end. Gives the head if it is a redirect that lacks only its empty
   * line, and so has said all that matters. Throws `InvalidHttp` if what came was not the start of a head.
   */
  close(): ResponseHead | undefined {
    if (this.#head === undefined && this.#line.length > 8 && !/HTTP/i.test(this.#line.slice(0, 8))) {
      throw new InvalidHttp(NO_STATUS_LINE);
    }
    const head = this.#line === '' ? this.#head : undefined;
    return head && head.status >= 300 && head.status < 400 && headerValue(head.headers, 'location') ? head : undefined;
  }

  #takeLine(): ResponseHead | undefined {
    // A bare CR or a NUL becomes a space (RFC 9110 §5.5), so that the stored head reads back the same.
    const line = this.#line.slice(0, this.#line.endsWith('\r\n') ? -2 : -1).replace(/[\r\0]/g, ' ');
    this.#line = '';
    const head = this.#head;
    if (head === undefined) {
      if (trimBlanks(line) !== '') this.#head = parseStatusLine(line);
    } else if (line !== '') addHeader(head.headers, line);
    else if (head.status >= 200) return head;
    else if (head.status === 101) throw new InvalidHttp('it switches to another protocol unasked');
    else this.#head = undefined;
    return undefined;
  }
}

function parseStatusLine(line: string): ResponseHead & { headers: string[] } {
  const match = STATUS_LINE.exec(line);
  if (match === null) throw new InvalidHttp(NO_STATUS_LINE);
  const [, major = '1', minor = '0', status, text = ''] = match;
  return { httpVersion: `${major}.${minor}`, status: Number(status), statusText: trimBlanks(text), headers: [] };
}

function addHeader(headers: string[], line: string): void {
  const continuesLast = line[0] === ' ' || line[0] === '\t'; // Line folding, RFC 9112 §5.2.
  if (continuesLast && headers.length > 0) {
    const last = headers.pop() as string;
    const more = trimBlanks(line);
    headers.push(last && more ? `${last} ${more}` : last + more);
    return;
  }
  const [, name, value = ''] = HEADER_LINE.exec(trimBlanks(line)) ?? [];
  if (name !== undefined) headers.push(name, trimBlanks(value));
}
