import { randomUUID } from 'node:crypto';
import type { Response, ResponseHead } from '../../../src/ports/fetcher.js';
import type { Files } from '../../../src/ports/files.js';
import { scanWarc } from '../../../src/warc/reader.js';
import { all } from '../../support/all.js';

export const OPTIONS = { prefix: 'a', info: { software: 'shoal' }, newUuid: randomUUID };
export const FIRST_FILE = 'a-00000.warc.gz';

export function entry(body: Buffer | string, head: Partial<ResponseHead> = {}, rest: Partial<Response> = {}) {
  const bytes = Buffer.from(body);
  const response: Response = {
    head: {
      httpVersion: '1.1',
      status: 200,
      statusText: 'OK',
      headers: ['Content-Length', `${bytes.length}`],
      ...head,
    },
    body: [bytes.subarray(0, 1), bytes.subarray(1)],
    decodedBytes: bytes.length,
    ...rest,
  };
  const requestHead = 'GET /p HTTP/1.1\r\nHost: a.test\r\n\r\n';
  return {
    url: 'http://a.test/p',
    atMs: Date.UTC(2024, 0, 2, 3, 4, 5, 6),
    requestHead,
    address: '192.0.2.1',
    response,
  };
}

export function recordsOf(files: Files, name = FIRST_FILE, endOffset?: number) {
  return all(scanWarc(files, name, endOffset));
}
