import { distance } from 'fastest-levenshtein';

const bare = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
const letters = (name: string): string => [...name].sort().join('');

/** Swapping two letters is one slip of the fingers, though it takes two edits. */
function slips(typed: string, meant: string): number {
  const edits = distance(typed, meant);
  return edits === 2 && letters(typed) === letters(meant) ? 1 : edits;
}

/** The candidate that `name` is most likely a misspelling or a part of. A wild guess is worse than none. */
export function nearest(name: string, candidates: readonly string[]): string | undefined {
  const typed = bare(name);
  const ranked = candidates
    .map((candidate) => ({ candidate, slips: slips(typed, bare(candidate)) }))
    .sort((a, b) => a.slips - b.slips);
  const misspelt = ranked.find(({ slips }) => slips <= Math.min(3, Math.floor(typed.length / 3)));
  if (misspelt !== undefined || typed.length < 3) return misspelt?.candidate;
  return ranked.find(({ candidate }) => bare(candidate).includes(typed))?.candidate;
}

/** A question to append to a refusal, with a leading space; empty when nothing is near. */
export function didYouMean(name: string, candidates: readonly string[], prefix = ''): string {
  const near = nearest(name, candidates);
  return near === undefined ? '' : ` Did you mean ${prefix}${near}?`;
}
