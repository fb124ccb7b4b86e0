// Makes strings of the few stretches of a page that are kept, as HTML's tokenizer would give them.
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import type { Decode } from '../../text/charset-guess.js';

/** Where the bytes stand, which decides whether references are undone and what becomes of a NUL. */
export type Setting = 'attribute' | 'text' | 'escapable-raw-text' | 'raw-text' | 'cdata';

// Links repeat, in a page and from page to page, and finding a string again costs less than making it. Only ASCII
// that stands for itself is remembered, which is the same in every charset and setting. At most 1 MB in all.
const REMEMBERED_STRINGS = 8192;
const MAX_REMEMBERED_BYTES = 100;
const remembered = Array.from({ length: REMEMBERED_STRINGS }, () => '');

const NEEDS_WORK = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte === 0 || byte === 0x0d || byte === 0x26 || byte >= 0x80),
);

export function readString(bytes: Buffer, start: number, end: number, setting: Setting, decode: Decode): string {
  if (end - start > MAX_REMEMBERED_BYTES) return interpret(decode(bytes, start, end), setting);
  let hash = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] as number;
    if (NEEDS_WORK[byte]) return interpret(decode(bytes, start, end), setting);
    hash = (Math.imul(hash, 31) + byte) | 0;
  }
  const slot = hash & (REMEMBERED_STRINGS - 1);
  const known = remembered[slot] as string;
  if (known.length === end - start && startsAt(bytes, start, known)) return known;
  const made = bytes.toString('latin1', start, end);
  remembered[slot] = made;
  return made;
}

function startsAt(bytes: Buffer, start: number, text: string): boolean {
  for (let i = 0; i < text.length; i++) if (bytes[start + i] !== text.charCodeAt(i)) return false;
  return true;
}

function interpret(source: string, setting: Setting): string {
  let text = source.includes('\r') ? source.replace(/\r\n?/g, '\n') : source;
  if (text.includes('&')) {
    text = shortenNumericReferences(text); // In every setting, because for parse5 it is done to the whole page.
    if (setting === 'attribute') text = decodeHTMLAttribute(text);
    else if (setting === 'text' || setting === 'escapable-raw-text') text = decodeHTML(text);
  }
  if (!text.includes('\0')) return text;
  return text.replaceAll('\0', setting === 'text' || setting === 'cdata' ? '' : '\ufffd');
}

const LONG_REFERENCE = /(?<=&#x)[\da-f]{200}[\da-f]*|(?<=&#)\d{200}\d*/gi;
const LONG_REFERENCE_DIGITS = 200;

/**
 * parse5 7 throws on a reference of some hundreds of digits. Nine digits after the leading
 * zeros mean the same, since they are already past the last code point.
 */
export function shortenNumericReferences(text: string): string {
  if (text.length < LONG_REFERENCE_DIGITS || !text.includes('&#')) return text;
  return text.replace(LONG_REFERENCE, (digits) => digits.replace(/^0+/, '').slice(0, 9) || '0');
}
