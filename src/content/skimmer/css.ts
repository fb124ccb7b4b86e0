// Sifts a stylesheet for the few rules that may hold a link, so that only those are decoded and tokenised.
//
// A `}` outside all strings, comments, URLs and parentheses makes `visitCssLinks` forget all that came before. So the
// sheet is cut before each such `}`, and a piece with no `url(`, `image-set(` or `@import` can be left out.
import {
  APOSTROPHE,
  AT_SIGN,
  BACKSLASH,
  byteAt,
  CLOSING,
  CLOSING_BRACE,
  DASH,
  DECLINED,
  findPair,
  HASH,
  isDigit,
  isLetter,
  isSpace,
  matches,
  OPENING,
  QUOTE,
  SLASH,
  SPACE,
  STAR,
  spells,
  spellsAnyCase,
} from './bytes';
import { CSS_WINDOW } from './memory';

/** The pieces that are kept have been moved to the window's start, and end here. */
export let keptEnd: usize = CSS_WINDOW;

let end: usize = CSS_WINDOW;
/** Of the piece that is being read. */
let mayHoldLink = false;
let depth = 0;

memory.fill(CSS_WINDOW - 16, <u8>SPACE, 16);

/** Gives how many of the window's bytes it has sifted. It stops before the last piece, or one that it declines. */
export function siftCss(length: usize): usize {
  end = CSS_WINDOW + length;
  keptEnd = CSS_WINDOW;
  mayHoldLink = false;
  depth = 0;
  let pieceStart = CSS_WINDOW;
  let at = findMark(CSS_WINDOW);
  while (at < end) {
    if (byteAt(at) === CLOSING_BRACE && depth === 0) {
      if (mayHoldLink) keep(pieceStart, at);
      pieceStart = at++;
    } else at = readMark(at);
    if (at === DECLINED) break;
    at = inline.always(findMark(at));
  }
  return pieceStart - CSS_WINDOW;
}

function keep(start: usize, pieceEnd: usize): void {
  memory.copy(keptEnd, start, pieceEnd - start);
  keptEnd += pieceEnd - start;
  mayHoldLink = false;
}

/** The position of the next of `}"'()/@\`. If there is none, `end` or more. */
function findMark(from: usize): usize {
  let at = from;
  for (; at < end; at += 16) {
    const bytes = v128.load(at);
    const quotes = v128.or(matches(bytes, QUOTE), matches(bytes, APOSTROPHE));
    const brackets = v128.or(v128.or(matches(bytes, OPENING), matches(bytes, CLOSING)), matches(bytes, CLOSING_BRACE));
    const others = v128.or(v128.or(matches(bytes, SLASH), matches(bytes, AT_SIGN)), matches(bytes, BACKSLASH));
    const hits = i8x16.bitmask(v128.or(v128.or(quotes, brackets), others));
    if (hits !== 0) return at + ctz(hits);
  }
  return at;
}

/** Gives the position after what the mark begins. */
function readMark(at: usize): usize {
  const mark = byteAt(at);
  const next = byteAt(at + 1);
  if (mark === QUOTE || mark === APOSTROPHE) return afterClosing(mark, at + 1);
  if (mark === OPENING) return readOpening(at);
  if (mark === BACKSLASH) return afterEscapedName(at);
  if (mark === SLASH && next === STAR) return findPair(STAR, SLASH, SLASH, at + 2, end) + 2;
  if (mark === CLOSING && depth > 0) depth--;
  if (mark === AT_SIGN && ((next | 0x20) === 0x69 || next === BACKSLASH)) mayHoldLink = true;
  return at + 1;
}

function readOpening(opening: usize): usize {
  let at = opening + 1;
  if (!spellsAnyCase(opening - 3, 'url')) {
    if (spellsAnyCase(opening - 3, 'set')) mayHoldLink = true;
    depth++;
    return at;
  }
  const before = byteAt(opening - 4);
  if (isInName(before) || before === AT_SIGN || before === HASH) return DECLINED;
  while (at < end && isSpace(byteAt(at))) at++;
  const isQuoted = byteAt(at) === QUOTE || byteAt(at) === APOSTROPHE;
  if (!spells(isQuoted ? at + 1 : at, 'data:')) mayHoldLink = true;
  if (!isQuoted) return afterClosing(CLOSING, at);
  depth++;
  return at;
}

/** The position after the `closer` of a string or a URL. Declines a line break, which may end a string early. */
function afterClosing(closer: u32, start: usize): usize {
  let at = start;
  while (at < end) {
    const bytes = v128.load(at);
    const breaks = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(0x0a)), i8x16.splat(4));
    const hits = i8x16.bitmask(v128.or(v128.or(matches(bytes, closer), matches(bytes, BACKSLASH)), breaks));
    at += ctz(hits | 0x10000);
    if (hits === 0) continue;
    if (byteAt(at) !== BACKSLASH) return byteAt(at) === closer ? at + 1 : DECLINED;
    at += 2;
  }
  return at;
}

/** An escape may take a space with it. Declines the name of a function, which may spell `url`. */
function afterEscapedName(start: usize): usize {
  let at = start;
  while (at < end) {
    const byte = byteAt(at);
    if (byte !== BACKSLASH && !isInName(byte) && !isSpace(byte)) return byte === OPENING ? DECLINED : at;
    at += byte === BACKSLASH ? 2 : 1;
  }
  return at;
}

function isInName(byte: u32): bool {
  return isLetter(byte) || isDigit(byte) || byte === DASH || byte === 0x5f || byte >= 0x80 || byte === 0;
}
