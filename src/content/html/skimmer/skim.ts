// Nearly all of a page is plainly written: tags that cannot bear on a link, and anchors that hold only words. This
// folder takes those. It is AssemblyScript, compiled to WebAssembly, and ../plain-markup.ts is its one caller.
//
// Invariant: it may decline anything, and what it declines is then read with full care.
import { TAG_FLAGS, WINDOW } from './memory';
import { addText, clear, closeRow, count, openRow, textBytes } from './rows';
import {
  DECLINED,
  find,
  flags,
  hrefEnd,
  hrefStart,
  isAnchor,
  isEndTag,
  isSelfClosing,
  LESS,
  lazyFlagOf,
  readName,
  readTag,
  slot,
  spells,
} from './tag';

export { HREFS, ROWS, WINDOW, WINDOW_BYTES } from './memory';
export { count, hrefsEnd, rowsEnd } from './rows';

// What matters about a tag. Two names with one hash share their flags, so each flag can only make the skimmer decline.
export const START_MATTERS: u32 = 1;
export const END_MATTERS: u32 = 2;
export const MATTERS_IN_ANCHOR: u32 = 4;
export const MATTERS_IN_SVG: u32 = 8;

/** `<"'>`, which ends whatever the window's edge has cut. */
const END_MARK: u32 = 0x3e27223c;

let end: usize = WINDOW;
let maxHrefBytes: usize = 0;
let maxTextBytes: usize = 0;

export function setLimits(hrefBytes: usize, textBytes: usize): void {
  maxHrefBytes = hrefBytes;
  maxTextBytes = textBytes;
}

/** To be called when `length` bytes have been put in the window. */
export function filled(length: usize): void {
  end = WINDOW + length;
  store<u32>(end, END_MARK);
}

/** Gives the flags to the tag whose name, and a space, start the window. */
export function flagTag(tagFlags: u32): void {
  readName(WINDOW);
  store<u8>(TAG_FLAGS + slot, load<u8>(TAG_FLAGS + slot) | tagFlags);
}

/** Has it decline every tag with the attribute whose name starts the window. */
export function flagLazyAttribute(length: usize): void {
  store<u8>(lazyFlagOf(WINDOW, length), 1);
}

/** Reads ordinary HTML, taking at most `room` anchors. Gives the position from which a closer look is needed. */
export function skimHtml(from: usize, room: i32, isUtf8: bool): usize {
  clear(isUtf8);
  let at = find(LESS, from);
  while (at < end) {
    let next = inline.always(readTag(at));
    if (next === DECLINED || next > end) break;
    if (isAnchor && !isEndTag) {
      if (hrefStart !== 0) next = count < room ? readAnchor(next) : DECLINED;
      if (next === DECLINED) break;
    } else if ((flags & (isEndTag ? END_MATTERS : START_MATTERS)) !== 0) break;
    at = inline.always(find(LESS, next));
  }
  return at;
}

/** The same in a drawing, where a shape that closes itself changes nothing, and nor does a label. */
export function skimSvg(from: usize): usize {
  let at = find(LESS, from);
  while (at < end) {
    let next = readTag(at);
    if (next === DECLINED || next > end || isEndTag || (flags & MATTERS_IN_SVG) !== 0) break;
    if (!isSelfClosing) {
      if (!spells(at, '<text ')) break;
      next = find(LESS, next);
      if (!spells(next, '</text>')) break;
      next++;
    }
    at = find(LESS, next);
  }
  return at;
}

/** Writes the row of the anchor whose start tag has been read, and gives the position after its end tag. */
function readAnchor(textStart: usize): usize {
  if (hrefEnd - hrefStart > maxHrefBytes || !openRow(hrefStart, hrefEnd)) return DECLINED;
  let at = textStart;
  do {
    at = addText(at);
    if (at === DECLINED || textBytes() >= maxTextBytes) return DECLINED;
    at = readTag(at);
    if (at === DECLINED || at > end) return DECLINED;
  } while ((flags & MATTERS_IN_ANCHOR) === 0);
  if (!isAnchor || !isEndTag) return DECLINED;
  closeRow();
  return at;
}
