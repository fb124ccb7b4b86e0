// An escape, or a character that RFC 3986 allows nowhere in a path or query but that browsers may send as it is.
const HAS_TWO_SPELLINGS = /%[0-9a-f]{2}|["<>[\\\]^`{|}]/gi;
const UNRESERVED = /[\w.~-]/;

export function escapeByte(byte: number): string {
  return `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}

/** Percent-encodes, as UTF-8, all that is not printable ASCII. */
export function escapeNonAscii(text: string): string {
  return text.replace(/[^!-~]+/g, (run) => Array.from(Buffer.from(run), escapeByte).join(''));
}

/** Picks one spelling for each character (RFC 3986 §6.2.2). `%2F` and `/` mean different things, and stay apart. */
export function normalisePercent(text: string): string {
  return text.replace(HAS_TWO_SPELLINGS, (match) => {
    if (match.length === 1) return escapeByte(match.charCodeAt(0));
    const character = String.fromCharCode(Number.parseInt(match.slice(1), 16));
    return UNRESERVED.test(character) ? character : match.toUpperCase();
  });
}
