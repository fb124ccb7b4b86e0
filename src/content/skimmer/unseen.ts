// Passes over comments and scripts, at the speed of a search for two bytes.
import { BANG, byteAt, DASH, DECLINED, findPair, GREATER, LESS, SLASH, spells, spellsAnyCase } from './bytes';
import { endsName } from './tag';

/** The position after the comment at `start`. Declines what is no comment, and one that may end with `--!>`. */
export function commentEnd(start: usize, end: usize): usize {
  if (!spells(start, '<!--')) return DECLINED;
  // `-->` may share its dashes with the opening.
  let at = findPair(DASH, GREATER, BANG, start + 3, end);
  while (at < end && byteAt(at - 1) !== DASH) at = findPair(DASH, GREATER, BANG, at + 1, end);
  return at < end && byteAt(at + 1) === GREATER ? at + 2 : DECLINED;
}

/** The position of the end tag of the script whose text starts at `start`. After a `<!--` that takes more care. */
export function scriptEnd(start: usize, end: usize): usize {
  let at = findPair(LESS, SLASH, BANG, start, end);
  while (at < end && !spells(at, '<!--')) {
    if (spellsAnyCase(at, '</script') && endsName(byteAt(at + 8))) return at;
    at = findPair(LESS, SLASH, BANG, at + 1, end);
  }
  return DECLINED;
}
