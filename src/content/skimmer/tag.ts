// Reads one tag as HTML's tokenizer does. No loop checks for the window's end: the end mark stops them all.
import {
  AMPERSAND,
  APOSTROPHE,
  AT_SIGN,
  BACKSLASH,
  byteAt,
  DECLINED,
  EQUALS,
  find,
  GREATER,
  isLetter,
  isSpace,
  matches,
  OPENING,
  packed,
  QUOTE,
  SLASH,
  SPACE,
} from './bytes';
import { LAZY_FLAGS, LAZY_SLOT_BITS, TAG_FLAGS, TAG_NAMES, TAG_SLOT_BITS, VALUES } from './memory';

// The useful attributes.
export const HREF: u32 = 0;
export const SRC: u32 = 1;
export const ALT: u32 = 2;
export const REL: u32 = 3;
export const NAME: u32 = 4;
/** `srcset`, `hreflang` or `http-equiv`, none of which the skimmer reads. */
export const UNREAD: u32 = 5;

const HREF_NAME = packed('href');
const SRC_NAME = packed('src');
const ALT_NAME = packed('alt');
const REL_NAME = packed('rel');
const NAME_NAME = packed('name');
const SRCSET_NAME = packed('srcset');
const HREFLANG_NAME = packed('hreflang');
const HTTP_EQUIV_START = packed('http-equ');
const STYLE_NAME = packed('style');
const DATA_START = <u32>packed('data');
const CLASS_OPENING = packed(' class="');
const LOWER_CASE = packed('        ');

/** Its first 16 bytes, in lower case. This and what follows are of the tag that was read last. */
export let fullName: v128 = i8x16.splat(0);
/** Its first 8 bytes, to compare with what `packed` gives. */
export let name: u64 = 0;
export let flags: u32 = 0;
export let isEndTag = false;
export let isSelfClosing = false;
/** Whether its style or a lazy loader's attribute may hold a link. */
export let mayHideLink = false;
/** A bit for each useful attribute that it has. */
let present: u32 = 0;

export function has(attribute: u32): bool {
  return (present & (1 << attribute)) !== 0;
}

export function valueStart(attribute: u32): usize {
  return load<usize>(VALUES + attribute * 8);
}

export function valueEnd(attribute: u32): usize {
  return load<usize>(VALUES + attribute * 8 + 4);
}

export function endsName(byte: u32): bool {
  return byte === GREATER || byte === SLASH || isSpace(byte);
}

/** The position of the next `>`, `/`, space, control character or `other`. */
function findNameEnd(from: usize, other: u32): usize {
  let at = from - 16;
  let hits = 0;
  while (hits === 0) {
    at += 16;
    const bytes = v128.load(at);
    const marks = v128.or(v128.or(matches(bytes, GREATER), matches(bytes, SLASH)), matches(bytes, other));
    hits = i8x16.bitmask(v128.or(marks, i8x16.le_u(bytes, i8x16.splat(<i8>SPACE))));
  }
  return at + ctz(hits);
}

/** Gives the position after the name. */
function readName(start: usize): usize {
  const end = inline.always(findNameEnd(start, GREATER));
  const bytes = v128.load(start);
  const capitals = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(0x41)), i8x16.splat(26));
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const inName = i8x16.lt_s(places, i8x16.splat(<i8>min(end - start, 16)));
  fullName = v128.and(v128.or(bytes, v128.and(capitals, i8x16.splat(0x20))), inName);
  name = i64x2.extract_lane(fullName, 0);
  return end;
}

/** The slot that has the name, or else the free one where it belongs. */
function slotOfName(): u32 {
  let slot = (<u32>(name ^ (name >> 29)) * 0x9e3779b1) >>> (32 - TAG_SLOT_BITS);
  while (byteAt(TAG_FLAGS + slot) !== 0 && v128.any_true(v128.xor(v128.load(TAG_NAMES + slot * 16), fullName))) {
    slot = (slot + 1) & ((1 << TAG_SLOT_BITS) - 1);
  }
  return slot;
}

/** Gives the flags, which are not 0, to the tag whose name and a space lie at `start`. */
export function flagTag(start: usize, tagFlags: u32): void {
  readName(start);
  const slot = slotOfName();
  v128.store(TAG_NAMES + slot * 16, fullName);
  store<u8>(TAG_FLAGS + slot, tagFlags);
}

export function flagLazyAttribute(start: usize, length: usize): void {
  store<u8>(lazyFlagOf(start, length), 1);
}

/** Gives the position after the tag at `start`. Declines what is no tag, and a control character in a name. */
export function readTag(start: usize): usize {
  isEndTag = byteAt(start + 1) === SLASH;
  const nameStart = start + (isEndTag ? 2 : 1);
  if (!isLetter(byteAt(nameStart))) return DECLINED;
  let at = inline.always(readName(nameStart));
  flags = byteAt(TAG_FLAGS + inline.always(slotOfName()));
  isSelfClosing = false;
  mayHideLink = false;
  present = 0;
  // Most attributes are this one.
  if (load<u64>(at) === CLASS_OPENING) at = inline.always(find(QUOTE, at + 8)) + 1;
  for (let byte = byteAt(at); byte !== GREATER; byte = byteAt(at)) {
    isSelfClosing = byte === SLASH;
    if (byte > SPACE && byte !== SLASH) at = inline.always(readAttribute(at));
    else if (byte === SLASH || isSpace(byte)) at++;
    else return DECLINED;
  }
  return at + 1;
}

function readAttribute(nameStart: usize): usize {
  let at = inline.always(findNameEnd(nameStart + 1, EQUALS)); // The first byte belongs to the name, even if it is `=`.
  const nameLength = at - nameStart;
  while (isSpace(byteAt(at))) at++;
  let start = at;
  let end = at;
  if (byteAt(at) === EQUALS) {
    at++;
    while (isSpace(byteAt(at))) at++;
    const quote = byteAt(at);
    if (quote === QUOTE || quote === APOSTROPHE) {
      start = at + 1;
      end = inline.always(find(quote, start));
      at = end + 1;
    } else {
      start = at;
      while (!isSpace(byteAt(at)) && byteAt(at) !== GREATER) at++;
      end = at;
    }
  }
  inline.always(noteAttribute(nameStart, nameLength, start, end));
  return at;
}

function noteAttribute(nameStart: usize, nameLength: usize, start: usize, end: usize): void {
  const key = (load<u64>(nameStart) | LOWER_CASE) & (<u64>-1 >> (64 - 8 * <u64>min(nameLength, 8)));
  if (<u32>key === DATA_START) mayHideLink = mayHideLink || byteAt(lazyFlagOf(nameStart, nameLength)) !== 0;
  else if (key === HREF_NAME) note(HREF, start, end);
  else if (key === STYLE_NAME) mayHideLink = mayHideLink || mayHoldLink(start, end);
  else if (key === SRC_NAME) note(SRC, start, end);
  else if (key === ALT_NAME) note(ALT, start, end);
  else if (key === REL_NAME) note(REL, start, end);
  else if (key === NAME_NAME) note(NAME, start, end);
  else if (key === SRCSET_NAME || key === HREFLANG_NAME || key === HTTP_EQUIV_START) note(UNREAD, start, end);
}

/** Of two attributes with one name, the first counts. */
function note(attribute: u32, start: usize, end: usize): void {
  if (has(attribute)) return;
  present |= 1 << attribute;
  store<usize>(VALUES + attribute * 8, start);
  store<usize>(VALUES + attribute * 8 + 4, end);
}

/** The address of the flag for a name that starts with `data`. Its length and its last four bytes are hashed. */
function lazyFlagOf(nameStart: usize, length: usize): usize {
  const ending = load<u32>(nameStart + length - 4) | <u32>LOWER_CASE;
  return LAZY_FLAGS + (((ending + <u32>length) * 0x9e3779b1) >>> (32 - LAZY_SLOT_BITS));
}

/** Whether a style has an escape, a character reference, `@import`, `url(` or `image-set(`. */
function mayHoldLink(start: usize, end: usize): bool {
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte === BACKSLASH || byte === AMPERSAND || byte === AT_SIGN) return true;
    const before = byteAt(at - 1) | 0x20;
    if (byte === OPENING && (before === 0x6c || before === 0x74)) return true;
  }
  return false;
}
