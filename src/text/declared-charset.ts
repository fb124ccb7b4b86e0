// The ways in which a document names its own charset. Each `start` is its first bytes, one character for each.
import { charsetOf } from './charset.js';

const XML_DECLARATION = /^<\?xml[^>]*?encoding\s*=\s*(?:"([^">]*)"|'([^'>]*)')/;
const CSS_RULE = /^@charset "([^"]*)";/;

export function bomCharsetOf(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return undefined;
}

export function xmlCharsetOf(start: string): string | undefined {
  if (start.startsWith('<\0?\0x\0')) return 'utf-16le';
  if (start.startsWith('\0<\0?\0x')) return 'utf-16be';
  const [, doubleQuoted, singleQuoted] = XML_DECLARATION.exec(start) ?? [];
  return charsetFromWithin(doubleQuoted ?? singleQuoted);
}

export function cssCharsetOf(start: string): string | undefined {
  return charsetFromWithin(CSS_RULE.exec(start)?.[1]);
}

/** A document whose label could be read as ASCII is not UTF-16, whatever the label says. */
export function charsetFromWithin(label: string | undefined): string | undefined {
  const charset = label === undefined ? undefined : charsetOf(label);
  if (charset === 'x-user-defined') return 'windows-1252';
  return charset?.startsWith('utf-16') ? 'utf-8' : charset;
}
