// A stored copy's main content, as text or Markdown.
import { buffer } from 'node:stream/consumers';
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { ShoalError } from '../../src/base/errors.js';
import type { MarkdownOptions } from '../../src/content/dom/markdown.js';
import type { Choice } from '../../src/content/dom/selector.js';
import { isPdf } from '../../src/content/read/types.js';
import { domOf } from '../../src/net/render/copies.js';
import { worded } from '../../src/reasons/reason.js';
import type { Client } from './client.js';

/** A copy that was rendered is read from its DOM. */
export async function bodyAs(
  client: Client,
  format: 'text' | 'markdown',
  record: Page,
  capture: Capture,
  choice: Choice = {},
  options: MarkdownOptions = {},
): Promise<string> {
  const { hasText } = await import('../../src/content/dom/facts.js');
  const { readContent } = await import('../../src/content/read/content.js');
  const dom = domOf(record, capture);
  const page = dom ? { ...record, charset: 'utf-8' } : record;
  if (!hasText(page) && !isPdf(page)) {
    throw new ShoalError('BINARY_BODY', 'input', `${page.url} is not text (${page.type}). Use --format raw.`);
  }
  const bytes = await buffer(client.body(dom ?? capture, page.url));
  const content = await readContent(bytes, page, choice);
  if (content.fault) {
    throw new ShoalError('BINARY_BODY', 'input', `${page.url}: ${worded(content.fault)} --format raw gives the file.`);
  }
  const text = format === 'text' ? content.text : content.markdown(capture.atMs, options);
  if (text === undefined) {
    const message = `--select and --remove leave nothing of ${page.url}. See its markup with --format raw.`;
    throw new ShoalError('NOTHING_SELECTED', 'input', message);
  }
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}
