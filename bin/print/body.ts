// A stored body where its exact bytes cannot go: on a terminal, in JSON, or as text or Markdown.
import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { TextDecoder } from 'node:util';
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { ShoalError } from '../../src/base/errors.js';
import { isoTime } from '../../src/base/units.js';
import { familyOf } from '../../src/content/body/type-family.js';
import type { Choice } from '../../src/content/dom/selector.js';
import { cleanLines } from '../terminal/text.js';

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

function decoderFor(charset: string | undefined): TextDecoder {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder(); // Node lacks a few of the web's encodings.
  }
}

/** Holds the body in memory, which --max-size has bounded. */
export async function bodyJson(page: Page, capture: Capture, body: AsyncIterable<Buffer>): Promise<unknown> {
  const bytes = await buffer(body);
  const encoding = isUtf8(bytes) ? 'utf-8' : 'base64';
  const { status, digest, atMs } = capture;
  return { url: page.url, at: isoTime(atMs), status, digest, encoding, body: bytes.toString(encoding) };
}

export async function bodyAs(
  format: 'text' | 'markdown',
  page: Page,
  capture: Capture,
  body: AsyncIterable<Buffer>,
  choice: Choice,
): Promise<string> {
  const { hasText } = await import('../../src/content/dom/facts.js');
  const { pageMarkdown, pageText } = await import('../../src/content/dom/page-text.js');
  if (!hasText(page)) {
    throw new ShoalError('BINARY_BODY', 'input', `${page.url} is not text (${page.type}). Use --format raw.`);
  }
  const bytes = await buffer(body);
  const text = format === 'text' ? pageText(bytes, page, choice) : pageMarkdown(bytes, page, capture.atMs, choice);
  if (text === undefined) {
    const message = `--select and --remove leave nothing of ${page.url}. See its markup with --format raw.`;
    throw new ShoalError('NOTHING_SELECTED', 'input', message);
  }
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}
