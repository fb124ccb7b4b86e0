// Nine tags in ten cannot bear on a link. This loop passes over them, and the text between, without noting anything.
// It may always stop early: whatever it stops at is then read with full care.
import { TAGS } from './tags.js';

const LESS = 0x3c;
const EQUALS = 0x3d;
const GREATER = 0x3e;
const SLASH = 0x2f;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SPACE = 0x20;

export const isLetter = (byte: number): boolean => ((byte | 0x20) - 0x61) >>> 0 < 26;

/** Tells most names apart by their length and their first and last letters, in any case. */
const outline = (first: number, last: number, length: number): number =>
  ((length & 0xf) << 10) | ((first & 0x1f) << 5) | (last & 0x1f);

const MAY_BE_NOTABLE = new Uint8Array(1 << 14);
for (const { name, isNotable, isTablePart } of TAGS.values()) {
  // Table parts matter only inside an anchor or a select, where nothing is skipped.
  if (!isNotable || isTablePart) continue;
  MAY_BE_NOTABLE[outline(name.charCodeAt(0), name.charCodeAt(name.length - 1), name.length)] = 1;
}

/** The position of the next `<` that needs a closer look, or the end of `bytes`. */
export function skipPlainMarkup(bytes: Buffer, start: number): number {
  const length = bytes.length;
  let at = start;
  for (;;) {
    while (at < length && bytes[at] !== LESS) at++;
    if (at + 2 >= length) return at;
    const end = plainTagEnd(bytes, bytes[at + 1] === SLASH ? at + 2 : at + 1, length);
    if (end < 0) return at;
    at = end;
  }
}

/** The position after a tag that is not notable, has no style and is plainly written; otherwise -1. */
function plainTagEnd(bytes: Buffer, nameStart: number, length: number): number {
  const first = bytes[nameStart] as number;
  if (!isLetter(first)) return -1;
  let at = nameStart + 1;
  let byte = 0;
  for (; at < length; at++) {
    byte = bytes[at] as number;
    if (byte === GREATER || byte <= SPACE || byte === SLASH) break;
  }
  if (at === length || MAY_BE_NOTABLE[outline(first, bytes[at - 1] as number, at - nameStart)] === 1) return -1;
  if (byte === GREATER) return at + 1;
  if (byte !== SPACE && byte !== SLASH) return -1;

  for (at++; at < length; at++) {
    byte = bytes[at] as number;
    if (byte === GREATER) return at + 1;
    if (byte !== EQUALS) continue;
    if (!isLetter(bytes[at - 1] as number) || mayEndStyle(bytes, at) || ++at === length) return -1;
    const quote = bytes[at] as number;
    if (quote === QUOTE || quote === APOSTROPHE) {
      at++;
      while (at < length && bytes[at] !== quote) at++;
    } else {
      while (at < length && (bytes[at] as number) > SPACE && bytes[at] !== GREATER) at++;
      if (at === length || bytes[at - 1] === EQUALS || (bytes[at] as number) < SPACE) return -1;
      at--;
    }
  }
  return -1;
}

/** Whether the name before `end` has the `y` and the `e` of `style`. */
function mayEndStyle(bytes: Buffer, end: number): boolean {
  return ((bytes[end - 1] as number) | 0x20) === 0x65 && ((bytes[end - 3] as number) | 0x20) === 0x79;
}
