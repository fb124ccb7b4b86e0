// A path and a pattern are compared character by character, so both are first given one spelling.
// It is one that robots-parser leaves alone: it puts patterns through encodeURI and paths through the URL parser,
// and the two escape different characters.
import { escapeByte } from '../url/percent.js';

// `*` and `$` are escaped too. A pattern names the plain characters as %2A and %24 (RFC 9309 §2.2.3).
const RESPELLED = /%[\da-fA-F]{2}|[^\w!%&()+,./:;=?@~-]/gu;
const ESCAPED_UNRESERVED = /%(?:2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F)/g;

/** Percent-encodes what is not printable ASCII, in a string whose characters stand for bytes. */
export function escapeBytes(bytes: string): string {
  return bytes.replace(/[^ -~]/g, (byte) => escapeByte(byte.charCodeAt(0)));
}

/** The one spelling of a path, or of the text between a pattern's wildcards. */
export function spell(text: string): string {
  return text.replace(RESPELLED, (found) => {
    if (found[0] !== '%') return Array.from(Buffer.from(found), escapeByte).join('');
    const escaped = found.toUpperCase();
    return escaped === '%7E' ? '~' : escaped;
  });
}

/** Undoes the escapes of letters, digits and `-._` in the output of `spell`. */
export function decodeUnreserved(spelled: string): string {
  return spelled.includes('%') ? spelled.replace(ESCAPED_UNRESERVED, decodeURIComponent) : spelled;
}
