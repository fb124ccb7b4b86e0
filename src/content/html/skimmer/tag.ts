// Reads one tag as HTML's tokenizer does. No loop checks for the window's end: the end mark stops them all.
import { LAZY_FLAGS, LAZY_SLOT_BITS, TAG_FLAGS, TAG_SLOTS } from './memory';

export const DECLINED: usize = 0;

export const SPACE: u32 = 0x20;
export const QUOTE: u32 = 0x22;
export const AMPERSAND: u32 = 0x26;
export const APOSTROPHE: u32 = 0x27;
export const SLASH: u32 = 0x2f;
export const LESS: u32 = 0x3c;
export const EQUALS: u32 = 0x3d;
export const GREATER: u32 = 0x3e;
export const BACKSLASH: u32 = 0x5c;

// Names as they lie in memory, the first letter in the lowest byte.
const HREF: u32 = 0x66657268;
const STYL: u32 = 0x6c797473;
const DATA: u32 = 0x61746164;
const REL: u32 = 0x6c6572;
const CLASS_OPENING: u64 = ((<u64>0x223d7373) << 32) | 0x616c6320; // ` class="`
const LOWER_CASE: u32 = 0x20202020;

/** Of the tag that was read last. */
export let flags: u32 = 0;
export let isEndTag = false;
export let isAnchor = false;
export let isSelfClosing = false;
/** Where its first `href` lies, if it is an anchor that has one. */
export let hrefStart: usize = 0;
export let hrefEnd: usize = 0;

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

export function isSpace(byte: u32): bool {
  return byte <= SPACE && ((<u64>0x100003600 >> <u64>byte) & 1) !== 0;
}

export function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

export function spells(at: usize, text: string): bool {
  for (let i = 0; i < text.length; i++) if (byteAt(at + i) !== <u32>text.charCodeAt(i)) return false;
  return true;
}

/** The position of the next `byte`, looked for in 16 bytes at a time. */
export function find(byte: u32, from: usize): usize {
  const wanted = i8x16.splat(<i8>byte);
  let at = from;
  let hits = i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
  while (hits === 0) {
    at += 16;
    hits = i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
  }
  return at + ctz(hits);
}

export let slot: u32 = 0;

/** Gives the position after the name, and leaves its hash in `slot`. */
export function readName(start: usize): usize {
  let hash: u32 = 0;
  let at = start;
  for (let byte = byteAt(at); !endsName(byte); byte = byteAt(++at)) hash = hash * 33 + (byte | 0x20);
  slot = hash & (TAG_SLOTS - 1);
  return at;
}

function endsName(byte: u32): bool {
  return byte <= GREATER && (byte === GREATER || byte === SLASH || isSpace(byte));
}

/** Gives the position after the tag at `start`. Declines what is no tag, and a tag whose attributes need more care. */
export function readTag(start: usize): usize {
  isEndTag = byteAt(start + 1) === SLASH;
  const nameStart = start + (isEndTag ? 2 : 1);
  if (!isLetter(byteAt(nameStart))) return DECLINED;
  let at = inline.always(readName(nameStart));
  flags = byteAt(TAG_FLAGS + slot);
  isAnchor = at === nameStart + 1 && (byteAt(nameStart) | 0x20) === 0x61;
  isSelfClosing = false;
  hrefStart = 0;
  // Most attributes are this one.
  if (load<u64>(at) === CLASS_OPENING) at = inline.always(find(QUOTE, at + 8)) + 1;
  for (let byte = byteAt(at); byte !== GREATER; byte = byteAt(at)) {
    isSelfClosing = byte === SLASH;
    at = endsName(byte) ? at + 1 : readAttribute(at);
    if (at === DECLINED) return DECLINED;
  }
  return at + 1;
}

function readAttribute(nameStart: usize): usize {
  let at = nameStart + 1; // The first byte belongs to the name, even if it is `=`.
  while (!endsName(byteAt(at)) && byteAt(at) !== EQUALS) at++;
  const nameLength = at - nameStart;
  while (isSpace(byteAt(at))) at++;
  let valueStart = at;
  let valueEnd = at;
  if (byteAt(at) === EQUALS) {
    at++;
    while (isSpace(byteAt(at))) at++;
    const quote = byteAt(at);
    if (quote === QUOTE || quote === APOSTROPHE) {
      valueStart = at + 1;
      valueEnd = inline.always(find(quote, valueStart));
      at = valueEnd + 1;
    } else {
      valueStart = at;
      while (!isSpace(byteAt(at)) && byteAt(at) !== GREATER) at++;
      valueEnd = at;
    }
  }

  const name = load<u32>(nameStart) | LOWER_CASE;
  if (name === STYL && mayHoldLink(valueStart, valueEnd)) return DECLINED;
  if (name === DATA && byteAt(lazyFlagOf(nameStart, nameLength)) !== 0) return DECLINED;
  if (!isAnchor) return at;
  if ((name & 0xffffff) === REL || (name === HREF && nameLength > 4)) return DECLINED;
  if (name === HREF && hrefStart === 0) {
    hrefStart = valueStart;
    hrefEnd = valueEnd;
  }
  return at;
}

/** The address of the flag for a name that starts with `data`. Its length and its last four bytes are hashed. */
export function lazyFlagOf(nameStart: usize, length: usize): usize {
  const ending = load<u32>(nameStart + length - 4) | LOWER_CASE;
  return LAZY_FLAGS + (((ending + <u32>length) * 0x9e3779b1) >>> (32 - LAZY_SLOT_BITS));
}

/** Whether a style has an escape, a character reference, `@import`, `url(` or `image-set(`. */
function mayHoldLink(start: usize, end: usize): bool {
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte === BACKSLASH || byte === AMPERSAND || byte === 0x40) return true;
    const before = byteAt(at - 1) | 0x20;
    if (byte === 0x28 && (before === 0x6c || before === 0x74)) return true;
  }
  return false;
}
