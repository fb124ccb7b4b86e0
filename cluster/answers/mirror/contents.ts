// What goes into a mirror's file. Memory holds one text at a time, and anything else is streamed.
import { isUtf8 } from 'node:buffer';
import type { Capture, Page } from '../../../proto/generated/shoal/v1/reader.js';
import { MAX_BODY_BYTES, shownCapture } from '../../../shards/reader/contents.js';
import { familyOf } from '../../../src/content/body/type-family.js';
import { rewriteCss } from '../../../src/content/css/rewrite.js';
import { charsetOf } from '../../../src/text/charset.js';
import { bomCharsetOf, cssCharsetOf } from '../../../src/text/declared-charset.js';
import type { Client } from '../../client/client.js';
import { rewriteHtml } from './html.js';
import type { Linker } from './linker.js';
import type { MirrorFile } from './places.js';
import { changeText } from './text-file.js';

/** `onTooLarge` hears of a page or stylesheet that is copied with its links as they are. */
export async function* contentsOf(
  client: Client,
  linker: Linker,
  file: MirrorFile,
  onTooLarge: () => void,
): AsyncIterable<Buffer> {
  const { page, path } = file;
  const { type = '' } = page;
  const family = familyOf(type);
  const hasLinks = family === 'html' || family === 'css';
  const stream = client.body(shownCapture(page) as Capture, page.url);
  const isText = hasLinks || family === 'javascript' || (family === 'text' && path.endsWith('.txt'));
  if (!isText || (page.bytes ?? 0) > MAX_BODY_BYTES) {
    if (hasLinks) onTooLarge();
    return yield* stream;
  }
  const parts: Buffer[] = [];
  for await (const part of stream) parts.push(part);
  const body = Buffer.concat(parts.splice(0));
  yield changeText(body, type, await charsetFor(client, page, body), (text) => {
    if (family !== 'html') return family === 'css' ? rewriteCss(text, linker.relinkFor(file)) : text;
    const markup = page.rendered ? 'dom' : type === 'text/html' ? 'html' : 'xhtml';
    return rewriteHtml(text, markup, (baseHref) => linker.relinkFor(file, baseHref));
  });
}

async function charsetFor(client: Client, page: Page, body: Buffer): Promise<string | undefined> {
  if (page.rendered) return 'utf-8';
  const known = bomCharsetOf(body) ?? page.charset;
  if (familyOf(page.type ?? '') === 'html') return known ?? 'utf-8';
  if (known !== undefined && known !== 'windows-1252') return known;
  if (isUtf8(body)) return 'utf-8';
  // The crawl also says windows-1252 where it could not tell. Then the text is in the charset of the page that uses it.
  const { file, offset, length } = page.history.at(-1) as Capture;
  for await (const { head } of client.records({ file, places: [{ offset, length }], withBytes: false })) {
    const label = /;\s*charset="?([^";\s]+)/i.exec(head?.contentType ?? '')?.[1];
    if (label) return charsetOf(label);
  }
  return cssCharsetOf(body.toString('latin1', 0, 100));
}
