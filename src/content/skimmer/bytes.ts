// Looks at bytes, one or sixteen at a time.

/** In place of a position: this needs more care than the skimmer takes. */
export const DECLINED: usize = 0;

export const NEWLINE: u32 = 0x0a;
export const SPACE: u32 = 0x20;
export const BANG: u32 = 0x21;
export const QUOTE: u32 = 0x22;
export const HASH: u32 = 0x23;
export const AMPERSAND: u32 = 0x26;
export const APOSTROPHE: u32 = 0x27;
export const OPENING: u32 = 0x28;
export const CLOSING: u32 = 0x29;
export const STAR: u32 = 0x2a;
export const DASH: u32 = 0x2d;
export const SLASH: u32 = 0x2f;
export const SEMICOLON: u32 = 0x3b;
export const LESS: u32 = 0x3c;
export const EQUALS: u32 = 0x3d;
export const GREATER: u32 = 0x3e;
export const AT_SIGN: u32 = 0x40;
export const BACKSLASH: u32 = 0x5c;
export const CLOSING_BRACE: u32 = 0x7d;

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

export function isSpace(byte: u32): bool {
  return byte <= SPACE && ((<u64>0x100003600 >> <u64>byte) & 1) !== 0;
}

export function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

export function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

export function spells(at: usize, text: string): bool {
  for (let i = 0; i < text.length; i++) if (byteAt(at + i) !== <u32>text.charCodeAt(i)) return false;
  return true;
}

/** `text` is in lower case, and the bytes in any. */
export function spellsAnyCase(at: usize, text: string): bool {
  for (let i = 0; i < text.length; i++) {
    const byte = byteAt(at + i);
    if ((isLetter(byte) ? byte | 0x20 : byte) !== <u32>text.charCodeAt(i)) return false;
  }
  return true;
}

/** Up to eight letters as they lie in memory, the first in the lowest byte. One comparison then tests a name. */
export function packed(text: string): u64 {
  let bytes: u64 = 0;
  for (let i = text.length - 1; i >= 0; i--) bytes = (bytes << 8) | <u64>text.charCodeAt(i);
  return bytes;
}

/** Which of the 16 bytes are `byte`. */
export function matches(bytes: v128, byte: u32): v128 {
  return i8x16.eq(bytes, i8x16.splat(<i8>byte));
}

/** The position of the next `byte`, which must be there. */
export function find(byte: u32, from: usize): usize {
  let at = from;
  let hits = i8x16.bitmask(matches(v128.load(at), byte));
  while (hits === 0) {
    at += 16;
    hits = i8x16.bitmask(matches(v128.load(at), byte));
  }
  return at + ctz(hits);
}

/** The position of the next `first` that is followed by `second` or `other`. If there is none, `end` or more. */
export function findPair(first: u32, second: u32, other: u32, from: usize, end: usize): usize {
  let at = from;
  for (; at < end; at += 16) {
    const following = v128.load(at + 1);
    const pairs = v128.and(
      matches(v128.load(at), first),
      v128.or(matches(following, second), matches(following, other)),
    );
    if (v128.any_true(pairs)) return at + ctz(i8x16.bitmask(pairs));
  }
  return at;
}
