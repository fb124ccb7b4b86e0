// Writes anchors as the JSON rows that the store keeps, so that no string or object is made for each.
import { HREFS, ROWS } from './memory';
import { AMPERSAND, BACKSLASH, byteAt, EQUALS, isLetter, isSpace, LESS, QUOTE, SPACE, spells } from './tag';

const HASH: u32 = 0x23;
const SEMICOLON: u32 = 0x3b;
const NEWLINE: u32 = 0x0a;

export let count: i32 = 0;
/** Where the finished rows end, and their hrefs. */
export let rowsEnd: usize = ROWS;
export let hrefsEnd: usize = HREFS;

/** Bytes from this one on do not stand for themselves in the page's charset. */
let firstForeignByte: u32 = 0x80;
let lastHref: usize = HREFS;
// The row that is being written.
let out: usize = ROWS;
let hrefOut: usize = HREFS;
let textStart: usize = ROWS;
let owesSpace = false;

export function clear(isUtf8: bool): void {
  count = 0;
  rowsEnd = ROWS;
  hrefsEnd = HREFS;
  lastHref = HREFS;
  firstForeignByte = isUtf8 ? 0x100 : 0x80;
}

/** Starts a row. False where the href needs more care. */
export function openRow(start: usize, end: usize): bool {
  if (end - start > 4 && byteAt(start + 4) === 0x3a && (byteAt(start) | 0x20) === 0x64) return false; // data:
  out = rowsEnd;
  hrefOut = hrefsEnd;
  write('["');
  let inFragment = false;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte <= SPACE || byte >= firstForeignByte || byte === QUOTE || byte === BACKSLASH) return false;
    if (byte === AMPERSAND && spells(at, '&amp;')) at += 4;
    else if (byte === AMPERSAND && !startsParameter(at + 1)) return false;
    store<u8>(out++, byte);
    if (byte === HASH) inFragment = true;
    if (!inFragment) store<u8>(hrefOut++, byte);
  }
  write('","anchor","');
  textStart = out;
  owesSpace = false;
  return true;
}

/** Adds the text from `start` to the next tag, white space collapsed. Gives the tag's position, or 0 to decline. */
export function addText(start: usize): usize {
  // The rest of a character that began before a tag must not be joined to its start.
  if ((byteAt(start) & 0xc0) === 0x80) return 0;
  let at = start;
  for (let byte = byteAt(at); byte !== LESS; byte = byteAt(++at)) {
    if (isSpace(byte)) {
      owesSpace = out > textStart;
      continue;
    }
    if (byte < SPACE || byte >= firstForeignByte) return 0;
    if (byte === AMPERSAND && !isSpace(byteAt(at + 1))) {
      byte = referenceAt(at);
      if (byte === 0) return 0;
      while (byteAt(at) !== SEMICOLON) at++;
    }
    if (owesSpace) store<u8>(out++, SPACE);
    owesSpace = false;
    if (byte === QUOTE || byte === BACKSLASH) store<u8>(out++, BACKSLASH);
    store<u8>(out++, byte);
  }
  return at;
}

export function textBytes(): usize {
  return out - textStart;
}

/** An href that repeats the one before it, but for its fragment, is not listed again. */
export function closeRow(): void {
  write('",""],');
  rowsEnd = out;
  count++;
  store<u8>(hrefOut++, NEWLINE);
  const length = hrefOut - hrefsEnd;
  if (length === hrefsEnd - lastHref && memory.compare(lastHref, hrefsEnd, length) === 0) return;
  lastHref = hrefsEnd;
  hrefsEnd = hrefOut;
}

/** In an attribute, `&name=` is never a character reference. */
function startsParameter(start: usize): bool {
  let at = start;
  while (isLetter(byteAt(at)) || byteAt(at) - 0x30 < 10) at++;
  return byteAt(at) === EQUALS;
}

function referenceAt(at: usize): u32 {
  if (spells(at, '&amp;')) return AMPERSAND;
  if (spells(at, '&lt;')) return LESS;
  if (spells(at, '&gt;')) return 0x3e;
  if (spells(at, '&#39;')) return 0x27;
  return spells(at, '&quot;') ? QUOTE : 0;
}

function write(text: string): void {
  const length = text.length;
  for (let i = 0; i < length; i++) store<u8>(out + i, text.charCodeAt(i));
  out += length;
}
