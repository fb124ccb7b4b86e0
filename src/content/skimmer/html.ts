// Takes the markup that is plainly written, which is nearly all: text, comments, scripts, tags that cannot bear on a
// link, and the common forms of anchors, images and stylesheets.
import { AMPERSAND, BANG, byteAt, DECLINED, find, HASH, LESS, packed, spells } from './bytes';
import { WINDOW } from './memory';
import { addSpace, addText, clear, closeRow, hasText, openRow } from './rows';
import {
  ALT,
  flags,
  fullName,
  HREF,
  has,
  isEndTag,
  isSelfClosing,
  mayHideLink,
  NAME,
  name,
  REL,
  readTag,
  SRC,
  UNREAD,
  valueEnd,
  valueStart,
} from './tag';
import { commentEnd, scriptEnd } from './unseen';

// What matters about a tag. Inside a drawing, every known tag does.
export const KNOWN: u32 = 1;
export const START_MATTERS: u32 = 2;
export const END_MATTERS: u32 = 4;
export const SEPARATES_WORDS: u32 = 8;
/** It may end an anchor, or change what the text after it is. */
export const UPSETS_ANCHOR: u32 = 16;

const A = packed('a');
const IMG = packed('img');
const INPUT = packed('input');
const LINK = packed('link');
const META = packed('meta');
const SCRIPT = packed('script');

/** Ends whatever the window's edge has cut. */
const END_MARK = packed('<"\'>');

let end: usize = WINDOW;

/** To be called when `length` bytes have been put in the window. */
export function filled(length: usize): void {
  end = WINDOW + length;
  store<u64>(end, END_MARK);
}

/** Reads ordinary HTML, taking at most `room` links. Gives the position from which a closer look is needed. */
export function skimHtml(from: usize, room: i32, isUtf8: bool): usize {
  clear(room, isUtf8);
  let at = find(LESS, from);
  while (at < end) {
    let next = inline.always(readTag(at));
    if (next === DECLINED) next = commentEnd(at, end);
    else if (next > end || mayHideLink) break;
    else if ((flags & (isEndTag ? END_MATTERS : START_MATTERS)) !== 0) next = isEndTag ? DECLINED : readElement(next);
    if (next === DECLINED) break;
    at = inline.always(find(LESS, next));
  }
  return at;
}

/** The same in a drawing, where a shape changes nothing if it closes itself or holds only text. */
export function skimSvg(from: usize): usize {
  let at = find(LESS, from);
  while (at < end) {
    let next = readTag(at);
    if (next === DECLINED || next > end || isEndTag || mayHideLink || flags !== 0) break;
    if (!isSelfClosing) {
      const opened = fullName;
      const isShortAscii = i8x16.bitmask(opened) === 0 && i8x16.extract_lane_u(opened, 15) === 0;
      next = find(LESS, next);
      if (!isShortAscii || next >= end) break;
      next = readTag(next);
      if (next === DECLINED || next > end || !isEndTag || v128.any_true(v128.xor(opened, fullName))) break;
    }
    at = find(LESS, next);
  }
  return at;
}

/** Deals with the start tag that has been read, and ends at `after`. Gives the position to go on from. */
function readElement(after: usize): usize {
  if (has(UNREAD)) return DECLINED;
  if (name === A) return has(HREF) ? readAnchor(after) : after;
  if (name === SCRIPT) {
    const textEnd = scriptEnd(after, end);
    return textEnd !== DECLINED && addSource('script', false) ? textEnd : DECLINED;
  }
  if (name === IMG) return addSource('image', has(ALT)) ? after : DECLINED;
  if (name === LINK) return addLinkElement() ? after : DECLINED;
  if (name === META) return has(NAME) && mayAddressRobots(byteAt(valueStart(NAME))) ? DECLINED : after;
  return name === INPUT && !has(SRC) ? after : DECLINED;
}

/** Whether a name with this first byte may be `robots` or `shoal`. */
function mayAddressRobots(initial: u32): bool {
  return (initial | 0x20) === 0x72 || (initial | 0x20) === 0x73 || initial === AMPERSAND;
}

/** Deals with the commonest values of `rel`. Gives false to decline. */
function addLinkElement(): bool {
  if (!has(HREF) || !has(REL)) return false;
  if (relIs('dns-prefetch') || relIs('preconnect')) return true;
  if (!relIs('stylesheet')) return false;
  return (
    namesNothing(HREF) ||
    (openRow('stylesheet', valueStart(HREF), valueEnd(HREF)) && closeRow(valueStart(REL), valueEnd(REL)))
  );
}

function relIs(text: string): bool {
  return valueEnd(REL) - valueStart(REL) === <usize>text.length && spells(valueStart(REL), text);
}

/** Of what a page embeds. */
function namesNothing(attribute: u32): bool {
  return valueStart(attribute) === valueEnd(attribute) || byteAt(valueStart(attribute)) === HASH;
}

/** Writes the row of the tag's `src`, if it has one. Gives false to decline. */
function addSource(kind: string, withAlt: bool): bool {
  if (!has(SRC) || namesNothing(SRC)) return true;
  if (!openRow(kind, valueStart(SRC), valueEnd(SRC))) return false;
  return (!withAlt || addText(valueStart(ALT), valueEnd(ALT))) && closeRow(0, 0);
}

/**
 * Writes an anchor's row, looking ahead for its text. Where a tag in it matters for more than the text, as an image
 * does, the position to go on from is that tag's: it means the same there as outside an anchor.
 */
function readAnchor(textStart: usize): usize {
  if (!openRow('anchor', valueStart(HREF), valueEnd(HREF))) return DECLINED;
  const relStart = valueStart(REL);
  const relEnd = has(REL) ? valueEnd(REL) : relStart;
  let altStart: usize = 0;
  let altEnd: usize = 0;
  let firstThatMatters: usize = 0;
  let at = textStart;
  for (;;) {
    const tagStart = inline.always(find(LESS, at));
    if (tagStart >= end || !addText(at, tagStart)) return DECLINED;
    const isComment = byteAt(tagStart + 1) === BANG;
    at = isComment ? commentEnd(tagStart, end) : readTag(tagStart);
    if (at === DECLINED || at > end) return DECLINED;
    if (isComment) continue;
    if (name === A && isEndTag) break;
    if ((flags & UPSETS_ANCHOR) !== 0) return DECLINED;
    if ((flags & SEPARATES_WORDS) !== 0) addSpace();
    if (firstThatMatters === 0 && (mayHideLink || (flags & (START_MATTERS | END_MATTERS)) !== 0)) {
      firstThatMatters = tagStart;
    }
    if (name === IMG && !isEndTag && has(ALT) && altStart === altEnd) {
      altStart = valueStart(ALT);
      altEnd = valueEnd(ALT);
    }
  }
  // A blank `alt` would give way to a later image's.
  if (!hasText() && altStart < altEnd && !(addText(altStart, altEnd) && hasText())) return DECLINED;
  if (!closeRow(relStart, relEnd)) return DECLINED;
  return firstThatMatters === 0 ? at : firstThatMatters;
}
