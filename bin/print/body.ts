// A stored body where its exact bytes cannot go: on a terminal, or in JSON.
import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { TextDecoder } from 'node:util';
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { orUndefined, ShoalError } from '../../src/base/errors.js';
import { isoTime } from '../../src/base/units.js';
import { familyOf } from '../../src/content/body/type-family.js';
import { cleanLines } from '../../src/text/display.js';

const BINARY_FAMILIES = ['image', 'audio', 'video', 'font', 'pdf', 'archive'];

export async function* forTerminal(page: Page, body: AsyncIterable<Buffer>): AsyncIterable<string> {
  const { type = 'application/octet-stream' } = page;
  const refusal = (): ShoalError =>
    new ShoalError('BINARY_BODY', 'input', `${page.url} is binary (${type}). To save it, add > FILE to the command.`);
  if (BINARY_FAMILIES.includes(familyOf(type)) && !type.endsWith('+xml')) throw refusal();
  const decoder = decoderFor(page.charset);
  let last = '';
  for await (const chunk of body) {
    const text = decoder.decode(chunk, { stream: true });
    if (last === '' && familyOf(type) === 'other' && text.includes('\0')) throw refusal();
    last = text || last;
    yield cleanLines(text);
  }
  yield decoder.decode() + (last === '' || last.endsWith('\n') ? '' : '\n');
}

// Node lacks a few of the web's encodings.
const decoderFor = (charset?: string): TextDecoder => orUndefined(() => new TextDecoder(charset)) ?? new TextDecoder();

/** Holds the body in memory, which --max-size has bounded. */
export async function bodyJson(page: Page, capture: Capture, body: AsyncIterable<Buffer>): Promise<unknown> {
  const bytes = await buffer(body);
  const encoding = isUtf8(bytes) ? 'utf-8' : 'base64';
  const { status, digest, atMs } = capture;
  return { url: page.url, at: isoTime(atMs), status, digest, encoding, body: bytes.toString(encoding) };
}
