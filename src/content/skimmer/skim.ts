// The skimmer passes over the bytes of a page or a stylesheet, sixteen at a time where it can. This folder is
// AssemblyScript, compiled to WebAssembly, and this file lists what its callers see.
//
// Invariant: it may decline anything, and what it declines is then read with full care.
import { keptEnd } from './css';
import { count, rowsEnd, targetsEnd } from './rows';

export { siftCss } from './css';
export { END_MATTERS, filled, KNOWN, SEPARATES_WORDS, START_MATTERS, skimHtml, skimSvg, UPSETS_ANCHOR } from './html';
export { CSS_WINDOW, CSS_WINDOW_BYTES, ROWS, TARGETS, WINDOW, WINDOW_BYTES } from './memory';
export { setLimits } from './rows';
export { flagLazyAttribute, flagTag } from './tag';

// JavaScript calls a function several times as fast as it reads a global.
export function rowCount(): i32 {
  return count;
}

export function endOfRows(): usize {
  return rowsEnd;
}

export function endOfTargets(): usize {
  return targetsEnd;
}

export function endOfKeptCss(): usize {
  return keptEnd;
}
