// Where in a file its links are written. Only the files that have a finding are read for this.
import { readFile } from 'node:fs/promises';
import { type Token, Tokenizer, TokenizerMode } from 'parse5';
import { CSS_IMAGE, lazySetUrls } from '../../../src/content/html/lazy-links.js';
import { srcsetUrls } from '../../../src/content/html/srcset.js';
import { LAZY_ATTRIBUTES, type LazyName } from '../../../src/content/html/tags.js';
import { decodeText } from '../../../src/text/charset.js';

const HOLDS_URL = /(?:href|src)$|^(?:poster|data)$/;
const TEXT_MODES: ReadonlyMap<string, Tokenizer['state']> = new Map([
  ['script', TokenizerMode.SCRIPT_DATA],
  ['style', TokenizerMode.RAWTEXT],
  ['textarea', TokenizerMode.RCDATA],
  ['title', TokenizerMode.RCDATA],
]);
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
  else noteHtml(text, note, () => lines.size === hrefs.size);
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

function noteHtml(html: string, note: Note, isDone: () => boolean): void {
  let style: Token.Location | undefined;
  const skip = (): void => {};
  const tokenizer: Tokenizer = new Tokenizer(
    { sourceCodeLocationInfo: true },
    {
      onStartTag(tag) {
        noteTag(tag, note);
        style = tag.tagName === 'style' ? (tag.location ?? undefined) : undefined;
        if (!tag.selfClosing) tokenizer.state = TEXT_MODES.get(tag.tagName) ?? tokenizer.state;
        if (isDone()) tokenizer.pause();
      },
      onEndTag({ location }) {
        if (style) noteCss(html.slice(style.endOffset, location?.startOffset), style.endLine, note);
        style = undefined;
      },
      onCharacter: skip,
      onWhitespaceCharacter: skip,
      onNullCharacter: skip,
      onComment: skip,
      onDoctype: skip,
      onEof: skip,
    },
  );
  tokenizer.write(html, true);
}

function noteTag({ tagName, attrs, location }: Token.TagToken, note: Note): void {
  for (const { name, value } of attrs) {
    const line = (location as Token.LocationWithAttributes).attrs?.[name]?.startLine ?? 1;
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
}

const breaksIn = (text: string): number => text.match(/\r\n?|\n/g)?.length ?? 0;
