// Makes strings of the few stretches of a page that are kept, as HTML's tokenizer would give them.
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import type { Decode } from '../../text/charset-guess.js';

/** Where the bytes stand, which decides whether references are undone and what becomes of a NUL. */
export type Setting = 'attribute' | 'text' | 'escapable-raw-text' | 'raw-text' | 'cdata';

export function readString(bytes: Buffer, start: number, end: number, setting: Setting, decode: Decode): string {
  const source = decode(bytes, start, end);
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
