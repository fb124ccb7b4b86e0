// The encodings of the Encoding Standard. A "charset" is an encoding's name there, in lower case.
// Node's TextDecoder knows their labels, but reads some of them otherwise than browsers do (windows-1252 as Latin-1,
// EUC-KR without its extensions), so the legacy ones are decoded by iconv-lite.
import { createRequire } from 'node:module';
import { BoundedCache } from '../base/bounded-cache.js';
import { orUndefined } from '../base/errors.js';
import type { Decode } from './charset-guess.js';

type Iconv = typeof import('iconv-lite');

/** Decodes a text that is split anywhere. */
export type StreamDecoder = { write(bytes: Buffer): string; end(): string | undefined };

const READ_BY_NODE = new Set(['utf-8', 'utf-16le', 'utf-16be', 'iso-2022-jp']);
const EAST_ASIAN = new Set(['shift_jis', 'euc-jp', 'iso-2022-jp', 'euc-kr', 'gbk', 'gb18030', 'big5']);
const UNKNOWN_TO_NODE = /^[\t\n\f\r ]*(iso-8859-16|x-user-defined)[\t\n\f\r ]*$/;
const ICONV_NAMES: Readonly<Record<string, string>> = { 'x-mac-cyrillic': 'macukraine', 'koi8-u': 'koi8-ru' };
const HIGH_BYTES = /[\x80-\xff]/g;
const QUESTION_MARK = 0x3f;
// Real labels are few and short; the limits are for servers that make them up.
const MAX_LABEL_LENGTH = 64;
const MAX_LABELS = 256;

const charsetsByLabel = new BoundedCache<string, string | null>(MAX_LABELS);
const upperHalves = new Map<string, string>();
let loadedIconv: Iconv | undefined;

/** The charset that a label such as `Latin1` selects, or `undefined` for an unknown label. */
export function charsetOf(label: string): string | undefined {
  if (label.length > MAX_LABEL_LENGTH) return undefined;
  const lowerCase = label.toLowerCase();
  if (lowerCase === 'utf-8') return 'utf-8';
  let charset = charsetsByLabel.get(lowerCase);
  if (charset === undefined) {
    charset = lookUp(lowerCase);
    charsetsByLabel.set(lowerCase, charset);
  }
  return charset ?? undefined;
}

function lookUp(label: string): string | null {
  return orUndefined(() => new TextDecoder(label).encoding) ?? UNKNOWN_TO_NODE.exec(label)?.[1] ?? null;
}

/** Decodes a whole text, without its byte order mark. An unknown charset is read as UTF-8. */
export function decodeText(bytes: Buffer, charset: string): string {
  const name = charsetOf(charset) ?? 'utf-8';
  if (name !== 'utf-8' && isScannable(name)) return decodeFor(name)(bytes, 0, bytes.length);
  const decoder = streamDecoderFor(name);
  return decoder.write(bytes) + (decoder.end() ?? '');
}

/** Whether a byte below 0x80 is always that ASCII character. In Shift_JIS, `\` can be half of a kanji. */
export function isScannable(charset: string): boolean {
  return !charset.startsWith('utf-16') && !EAST_ASIAN.has(charset);
}

/** For a scannable charset. */
export function decodeFor(charset: string): Decode {
  if (charset === 'utf-8') return (bytes, start, end) => bytes.toString('utf8', start, end);
  const translate = (byte: string): string => upperHalfOf(charset).charAt(byte.charCodeAt(0) - 0x80);
  return (bytes, start, end) => bytes.toString('latin1', start, end).replace(HIGH_BYTES, translate);
}

/** For UTF-8, or a charset that is not scannable. */
export function streamDecoderFor(charset: string): StreamDecoder {
  if (!READ_BY_NODE.has(charset)) return iconv().getDecoder(charset === 'gbk' ? 'gb18030' : charset);
  const decoder = new TextDecoder(charset);
  return { write: (bytes) => decoder.decode(bytes, { stream: true }), end: () => decoder.decode() };
}

/** One non-ASCII character in a legacy charset other than ISO-2022-JP, or `undefined` if the charset lacks it. */
export function encodeCharacter(character: string, charset: string): Buffer | undefined {
  if (EAST_ASIAN.has(charset)) {
    const bytes = iconv().encode(character, charset);
    return bytes[0] === QUESTION_MARK ? undefined : bytes;
  }
  const index = character === '\ufffd' ? -1 : upperHalfOf(charset).indexOf(character);
  return index < 0 ? undefined : Buffer.of(0x80 + index);
}

/** The characters for the bytes 0x80 to 0xFF in a single-byte charset. */
function upperHalfOf(charset: string): string {
  let half = upperHalves.get(charset);
  if (half === undefined) {
    half = Array.from({ length: 0x80 }, (_, index) => characterOf(0x80 + index, charset)).join('');
    upperHalves.set(charset, half);
  }
  return half;
}

function characterOf(byte: number, charset: string): string {
  if (charset === 'x-user-defined') return String.fromCharCode(0xf700 + byte);
  const character = iconv().decode(Buffer.of(byte), ICONV_NAMES[charset] ?? charset);
  // Browsers read the gaps in Windows' code pages as the C1 controls.
  return character === '\ufffd' && byte < 0xa0 ? String.fromCharCode(byte) : character;
}

/** Loaded on first use: most crawls meet nothing but UTF-8 and ASCII. */
function iconv(): Iconv {
  loadedIconv ??= createRequire(import.meta.url)('iconv-lite') as Iconv;
  return loadedIconv;
}
