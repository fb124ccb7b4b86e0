// A rendered DOM in a WARC file. It is a `conversion` record (WARC 1.1 §6.8), so that no reader takes it for what
// the server sent.
import { gunzipSync } from 'node:zlib';
import type { Capture } from '../../../proto/generated/shoal/v1/reader.js';
import { orUndefined } from '../../base/errors.js';
import type { Files } from '../../ports/files.js';
import { locate, Malformed } from '../../warc/damage.js';
import { digestOf } from '../../warc/digest.js';
import { deflatedMember } from '../../warc/gzip.js';
import { readResponse, type StoredResponse } from '../../warc/reader.js';

export const DOM_HEAD = {
  httpVersion: '1.1',
  status: 200,
  statusText: 'OK',
  headers: ['Content-Type', 'text/html; charset=utf-8'],
} as const;

const BREAK = '\r\n\r\n';

/** `sourceId` is that of the response record with the body that was rendered. */
export function domMember(id: string, url: string, atMs: number, dom: Buffer, sourceId?: string): Buffer {
  const header = [
    'WARC/1.1',
    'WARC-Type: conversion',
    `WARC-Record-ID: <urn:uuid:${id}>`,
    `WARC-Date: ${new Date(atMs).toISOString()}`,
    `WARC-Target-URI: ${url}`,
    ...(sourceId ? [`WARC-Refers-To: <urn:uuid:${sourceId}>`] : []),
    DOM_HEAD.headers.join(': '),
    `WARC-Block-Digest: ${digestOf(dom)}`,
    `Content-Length: ${dom.length}`,
  ];
  return deflatedMember(Buffer.concat([Buffer.from(header.join('\r\n') + BREAK), dom, Buffer.from(BREAK)]));
}

/** Reads a response, or a rendered DOM as if it were one. */
export async function readStored(files: Files, capture: Capture): Promise<StoredResponse> {
  if (!capture.isDom) return readResponse(files, capture);
  const { file, offset, length } = capture;
  const isThere = ((await files.size(file)) ?? 0) >= offset + length;
  const member = isThere ? await files.read(file, offset, length) : undefined;
  const record = member && orUndefined(() => gunzipSync(member));
  const end = record?.indexOf(BREAK) ?? -1;
  const header = record?.toString('latin1', 0, end) ?? '';
  const url = /^WARC-Type: conversion\r$.*^WARC-Target-URI: (\S+)/ms.exec(header)?.[1];
  if (!record || url === undefined) throw locate(new Malformed('no rendered DOM starts here'), file, offset);
  return { url, head: DOM_HEAD, body: record.subarray(end + BREAK.length, -BREAK.length) };
}
