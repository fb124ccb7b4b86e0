// Writes links as the JSON rows that the store keeps, so that no string or object is made for each. A row counts only
// once it is closed, so one that is declined halfway leaves nothing behind. `LinkRun` describes the result.
import {
  AMPERSAND,
  BACKSLASH,
  byteAt,
  EQUALS,
  find,
  HASH,
  isDigit,
  isLetter,
  isSpace,
  matches,
  NEWLINE,
  QUOTE,
  SEMICOLON,
  SPACE,
  spellsAnyCase,
} from './bytes';
import { ROWS, TARGETS } from './memory';
import { referenceAt } from './references';

const TAB: u32 = 0x09;

export let count: i32 = 0;
/** Where the closed rows end, and their targets. */
export let rowsEnd: usize = ROWS;
export let targetsEnd: usize = TARGETS;

let maxHrefBytes: usize = 0;
let maxTextBytes: usize = 0;
let room: i32 = 0;
/** Bytes from this one on do not stand for themselves in the page's charset. */
let firstForeignByte: u32 = 0x80;
/** The kind of the last group of targets, or empty if no more can join it. */
let groupKind = '';
let lastTarget: usize = TARGETS;

// The row that is being written.
let out: usize = ROWS;
let kind = '';
let hrefStart: usize = ROWS;
let hrefEnd: usize = ROWS;
let textStart: usize = ROWS;
let owesSpace = false;

export function setLimits(hrefBytes: usize, textBytes: usize): void {
  maxHrefBytes = hrefBytes;
  maxTextBytes = textBytes;
}

export function clear(roomForRows: i32, isUtf8: bool): void {
  count = 0;
  rowsEnd = ROWS;
  targetsEnd = TARGETS;
  groupKind = '';
  room = roomForRows;
  firstForeignByte = isUtf8 ? 0x100 : 0x80;
}

/** Starts a row with the href that lies between the two positions. Like all that follow, it gives false to decline. */
export function openRow(linkKind: string, start: usize, end: usize): bool {
  if (count === room || end - start > maxHrefBytes || spellsAnyCase(start, 'data:')) return false;
  out = rowsEnd;
  kind = linkKind;
  write('["');
  hrefStart = out;
  hrefEnd = 0;
  for (let at = copyPlain(start, end); at < end; at = copyPlain(at + 1, end)) {
    const byte = byteAt(at);
    if (byte <= SPACE || byte >= firstForeignByte || byte === QUOTE || byte === BACKSLASH) return false;
    if (byte === HASH && hrefEnd === 0) hrefEnd = out;
    if (byte === AMPERSAND && !startsParameter(at + 1, end)) {
      if (referenceAt(at) !== AMPERSAND) return false;
      at = find(SEMICOLON, at);
    }
    store<u8>(out++, byte);
  }
  if (hrefEnd === 0) hrefEnd = out;
  write('","');
  write(kind);
  write('","');
  textStart = out;
  owesSpace = false;
  return true;
}

/** Copies up to the first byte that is special in an href or a text, and gives its position. */
function copyPlain(start: usize, end: usize): usize {
  let at = start;
  let length: usize = 16;
  while (length === 16) {
    const bytes = v128.load(at);
    v128.store(out, bytes);
    // As signed numbers, the bytes beyond ASCII are low too.
    const special = v128.or(i8x16.le_s(bytes, i8x16.splat(<i8>AMPERSAND)), matches(bytes, BACKSLASH));
    length = min(<usize>ctz(i8x16.bitmask(special) | 0x10000), end - at);
    at += length;
    out += length;
  }
  return at;
}

/** In an attribute, `&name=` is never a character reference. */
function startsParameter(start: usize, end: usize): bool {
  let at = start;
  while (isLetter(byteAt(at)) || isDigit(byteAt(at))) at++;
  return at < end && byteAt(at) === EQUALS;
}

/** Adds to the row's text, white space collapsed. */
export function addText(start: usize, end: usize): bool {
  // The rest of a character that began before a tag must not be joined to its start.
  if ((byteAt(start) & 0xc0) === 0x80) return false;
  let at = start;
  while (at < end) {
    const byte = byteAt(at);
    if (isSpace(byte)) {
      addSpace();
      at++;
      continue;
    }
    if (byte < SPACE || byte >= firstForeignByte) return false;
    if (owesSpace) store<u8>(out++, SPACE);
    owesSpace = false;
    if (byte === AMPERSAND && !isSpace(byteAt(at + 1))) {
      const code = referenceAt(at);
      if (code === 0) return false;
      writeCharacter(code);
      at = find(SEMICOLON, at);
    } else writeByte(byte);
    at = inline.always(copyPlain(at + 1, end));
  }
  return out - textStart < maxTextBytes;
}

/** It counts only between two words. */
export function addSpace(): void {
  owesSpace = hasText();
}

export function hasText(): bool {
  return out > textStart;
}

/** Ends the row with the `rel` that lies between the two positions. It must be tidy: small words, a space between. */
export function closeRow(relStart: usize, relEnd: usize): bool {
  const relBytes = relEnd - relStart;
  if (relBytes >= maxTextBytes) return false;
  write('","');
  for (let at = relStart; at < relEnd; at++) {
    const byte = byteAt(at);
    const partsWords = byte === SPACE && at > relStart && at + 1 < relEnd && byteAt(at + 1) !== SPACE;
    if (byte - 0x61 >= 26 && !partsWords) return false;
    store<u8>(out++, byte);
  }
  write('"],');
  rowsEnd = out;
  count++;
  addTarget(relStart, relBytes);
  return true;
}

/** An href that repeats the one before it, but for its fragment, is not listed again. */
function addTarget(relStart: usize, relBytes: usize): void {
  const hrefBytes = hrefEnd - hrefStart;
  out = targetsEnd;
  if (relBytes > 0 || changetype<usize>(kind) !== changetype<usize>(groupKind)) {
    store<u8>(out++, NEWLINE);
    store<u8>(out++, TAB);
    write(kind);
    store<u8>(out++, NEWLINE);
    copy(relStart, relBytes);
    groupKind = relBytes > 0 ? '' : kind;
  } else if (hrefBytes === targetsEnd - lastTarget && memory.compare(lastTarget, hrefStart, hrefBytes) === 0) return;
  store<u8>(out++, NEWLINE);
  lastTarget = out;
  copy(hrefStart, hrefBytes);
  targetsEnd = out;
}

function copy(start: usize, length: usize): void {
  for (let done: usize = 0; done < length; done += 16) v128.store(out + done, v128.load(start + done));
  out += length;
}

function writeByte(byte: u32): void {
  if (byte === QUOTE || byte === BACKSLASH) store<u8>(out++, BACKSLASH);
  store<u8>(out++, byte);
}

/** As UTF-8, of up to three bytes. */
function writeCharacter(code: u32): void {
  if (code >= 0x800) {
    writeByte(0xe0 | (code >> 12));
    writeByte(0x80 | ((code >> 6) & 0x3f));
  } else if (code >= 0x80) writeByte(0xc0 | (code >> 6));
  writeByte(code < 0x80 ? code : 0x80 | (code & 0x3f));
}

/** Up to 16 ASCII characters, which a string holds in two bytes each. */
function write(text: string): void {
  const start = changetype<usize>(text);
  v128.store(out, i8x16.narrow_i16x8_u(v128.load(start), v128.load(start + 16)));
  out += text.length;
}
