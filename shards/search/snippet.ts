// The part of a text that shows the most of a query's words. It is plain text: whoever prints it marks the ranges.
import { stemmer } from 'stemmer';
import type { TextRange } from '../../proto/generated/shoal/v1/search.js';
import { fold, writtenWords } from '../../src/text/words.js';
import type { Phrase } from './query.js';

type Snippet = { snippet: string; highlights: TextRange[] };
type Found = TextRange & { phrase: number };
type Word = Readonly<{ folded: string; stem: string }>;

const LENGTH = 200;
const LEAD = 50;
// The search for a better place ends after this many matches, so that a long page costs little.
const MAX_MATCHES = 50;

/** Gives a function for all the texts of one answer, which stems each word once. */
export function snippetMaker(phrases: readonly Phrase[]): (text: string) => Snippet {
  const stems = phrases.map(({ words }) => words.map((word) => stemmer(word)));
  const initials = new Set(phrases.flatMap(({ words }) => words.map((word) => word[0])));
  const longest = Math.max(1, ...stems.map(({ length }) => length));
  const known = new Map<string, Word>();

  function wordOf(written: string): Word {
    let word = known.get(written);
    if (word) return word;
    const folded = fold(written).trim();
    word = { folded, stem: initials.has(folded[0]) ? stemmer(folded) : folded };
    known.set(written, word);
    return word;
  }

  function matchesIn(text: string): Found[] {
    const found: Found[] = [];
    const recent: { word: Word; start: number }[] = [];
    for (const { 0: written, index } of writtenWords(text)) {
      const word = wordOf(written);
      if (recent.push({ word, start: index }) > longest) recent.shift();
      if (!initials.has(word.folded[0])) continue;
      for (const [phrase, { words, isPrefix }] of phrases.entries()) {
        const first = recent.length - words.length;
        const fits = (stem: string, at: number): boolean =>
          recent[first + at]?.word.stem === stem ||
          (isPrefix && at === words.length - 1 && word.folded.startsWith(words[at] as string));
        if (!stems[phrase]?.every(fits)) continue;
        found.push({ phrase, start: recent[first]?.start ?? index, end: index + written.length });
      }
      if (found.length >= MAX_MATCHES) break;
    }
    return found.sort((a, b) => a.start - b.start);
  }

  return (text) => cut(text, phrases.length > 0 ? matchesIn(text) : []);
}

function cut(text: string, found: readonly Found[]): Snippet {
  const varieties = found.map(({ start }) => {
    const near = found.filter((other) => other.start >= start && other.end <= start + LENGTH - LEAD);
    return new Set(near.map(({ phrase }) => phrase)).size;
  });
  const best = found[varieties.indexOf(Math.max(...varieties))]?.start ?? 0;
  const from = best <= LEAD ? 0 : breakNear(text, best - LEAD);
  const to = breakNear(text, from + LENGTH);
  const opening = from > 0 ? '…' : '';
  const highlights: TextRange[] = [];
  for (const match of found) {
    if (match.start < from || match.start >= to) continue;
    const [start, end] = [match.start, Math.min(match.end, to)].map((at) => at - from + opening.length) as [
      number,
      number,
    ];
    const last = highlights.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else highlights.push({ start, end });
  }
  const part = text.slice(from, to).replace(/\s/g, ' ');
  return { snippet: opening + part + (to < text.length ? '…' : ''), highlights };
}

/** After the next space if one is near, and never inside a surrogate pair. */
function breakNear(text: string, at: number): number {
  if (at >= text.length) return text.length;
  const space = text.slice(at, at + 20).search(/\s/);
  if (space >= 0) return at + space + 1;
  return /[\udc00-\udfff]/.test(text[at] as string) ? at + 1 : at;
}
