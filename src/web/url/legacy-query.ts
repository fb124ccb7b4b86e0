// A link's path is always sent in UTF-8, but its query in the encoding of its page (URL Standard, "query state").
import { encodeCharacter } from '../../text/charset.js';
import { escapeByte } from './percent.js';

const NON_ASCII_RUN = /[\u0080-\uffff]+/g;
// A character's second byte may be ASCII, and is then escaped only where that ASCII character would be.
const ESCAPED_IN_QUERY = /[^!$-&(-;=?-~]/g;

// ISO-2022-JP has the characters of EUC-JP with the high bits cleared, between these two shifts.
const SHIFT_TO_KANJI = '\x1b$B';
const SHIFT_TO_ASCII = '\x1b(B';

export function hasLegacyQueries(charset: string | undefined): charset is string {
  return charset !== undefined && !charset.startsWith('utf-');
}

/** Percent-encodes the non-ASCII characters in the query of `href`, so that the URL parser leaves them alone. */
export function escapeLegacyQuery(href: string, charset: string): string {
  const hash = href.indexOf('#');
  const end = hash < 0 ? href.length : hash;
  const start = href.indexOf('?');
  if (start < 0 || start > end) return href;
  const query = href.slice(start, end).replace(NON_ASCII_RUN, (run) => escapeRun(run, charset));
  return href.slice(0, start) + query + href.slice(end);
}

function escapeRun(run: string, charset: string): string {
  // A character that the encoding lacks is sent as an escaped HTML character reference.
  const pieces = Array.from(run, (one) => bytesOf(one, charset) ?? `%26%23${one.codePointAt(0)}%3B`);
  return pieces
    .join('')
    .replaceAll(SHIFT_TO_ASCII + SHIFT_TO_KANJI, '')
    .replace(ESCAPED_IN_QUERY, (byte) => escapeByte(byte.charCodeAt(0)));
}

/** The encoded character, as one string unit for each byte. */
function bytesOf(character: string, charset: string): string | undefined {
  if (charset !== 'iso-2022-jp') return encodeCharacter(character, charset)?.toString('latin1');
  const euc = encodeCharacter(character, 'euc-jp');
  if (euc?.length !== 2 || euc.some((byte) => byte < 0xa1)) return undefined;
  return SHIFT_TO_KANJI + String.fromCharCode(...euc.map((byte) => byte & 0x7f)) + SHIFT_TO_ASCII;
}
