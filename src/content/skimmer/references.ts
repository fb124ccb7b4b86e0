// The character references that pages commonly use. Each ends with a semicolon, and so means the same everywhere.
import { AMPERSAND, byteAt, GREATER, HASH, isDigit, LESS, QUOTE, SEMICOLON, SPACE, spells } from './bytes';

/** The printable character that the reference at `at` stands for, or 0 to decline. */
export function referenceAt(at: usize): u32 {
  if (byteAt(at + 1) === HASH) return numberAt(at + 2);
  if (spells(at, '&amp;')) return AMPERSAND;
  if (spells(at, '&nbsp;')) return 0xa0;
  if (spells(at, '&lt;')) return LESS;
  if (spells(at, '&gt;')) return GREATER;
  return spells(at, '&quot;') ? QUOTE : 0;
}

function numberAt(start: usize): u32 {
  const isHex = (byteAt(start) | 0x20) === 0x78;
  let code: u32 = 0;
  for (let at = isHex ? start + 1 : start; byteAt(at) !== SEMICOLON; at++) {
    const byte = byteAt(at);
    const letter = (byte | 0x20) - 0x61;
    if (isDigit(byte)) code = code * (isHex ? 16 : 10) + byte - 0x30;
    else if (isHex && letter < 6) code = code * 16 + 10 + letter;
    else return 0;
    if (code >= 0xd800) return 0;
  }
  // HTML reads 0x80 to 0x9F as windows-1252.
  return (code > SPACE && code < 0x7f) || code >= 0xa0 ? code : 0;
}
