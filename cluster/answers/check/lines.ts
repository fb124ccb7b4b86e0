// Where in a file its links are written. Only the files that have a finding are read for this.
import { readFile } from 'node:fs/promises';
import { type Tag, visitTags } from '../../../src/content/dom/source-tags.js';
import { CSS_IMAGE, lazySetUrls } from '../../../src/content/html/lazy-links.js';
import { srcsetUrls } from '../../../src/content/html/srcset.js';
import { LAZY_ATTRIBUTES, type LazyName } from '../../../src/content/html/tags.js';
import { decodeText } from '../../../src/text/charset.js';

const HOLDS_URL = /(?:href|src)$|^(?:poster|data)$/;
// A comment, a string, or a bare url().
const CSS_TOKEN = /\/\*.*?(?:\*\/|$)|"([^"\n]*)"|'([^'\n]*)'|url\(\s*([^\s"'()]+)/gis;

type Note = (href: string, line: number) => void;

/** The first line, from 1, of each of `hrefs`. One that is not found, as when a script wrote it, is left out. */
export async function linesIn(file: string, charset: string, hrefs: ReadonlySet<string>): Promise<Map<string, number>> {
  const lines = new Map<string, number>();
  // It may have gone since it was crawled.
  const text = decodeText(await readFile(file).catch(() => Buffer.alloc(0)), charset);
  const note: Note = (href, line) => void (hrefs.has(href) && !lines.has(href) && lines.set(href, line));
  if (/\.css$/i.test(file)) noteCss(text, 1, note);
  else visitTags(text, /\.xhtml$/i.test(file), (tag) => noteTag(tag, text, note));
  return lines;
}

function noteCss(css: string, firstLine: number, note: Note): void {
  let [line, counted] = [firstLine, 0];
  for (const match of css.matchAll(CSS_TOKEN)) {
    line += breaksIn(css.slice(counted, match.index));
    counted = match.index;
    const href = match[1] ?? match[2] ?? match[3];
    if (href !== undefined) note(href, line);
  }
}

function noteTag({ name: tagName, attributes, endOffset, endLine, closing }: Tag, html: string, note: Note): void {
  for (const { name, value, startLine: line } of attributes) {
    const lazy = LAZY_ATTRIBUTES.get(name as LazyName);
    if (name === 'style' || (lazy && CSS_IMAGE.test(value))) noteCss(value, line, note);
    else if (lazy === 'set' || name.endsWith('srcset')) {
      for (const url of lazy ? lazySetUrls(value) : srcsetUrls(value))
        note(url, line + breaksIn(value.slice(0, value.indexOf(url))));
    } else if (tagName === 'meta' && name === 'content') {
      note(value.replace(/^\s*\d+\s*[;,]\s*(?:url\s*=\s*)?(["']?)(.*?)\1\s*$/is, '$2').trim(), line);
    } else if (lazy) note(value.trim(), line);
    else if (HOLDS_URL.test(name) && tagName !== 'base') note(value, line);
  }
  if (tagName === 'style' && closing) noteCss(html.slice(endOffset, closing.startOffset), endLine, note);
}

const breaksIn = (text: string): number => text.match(/\r\n?|\n/g)?.length ?? 0;
